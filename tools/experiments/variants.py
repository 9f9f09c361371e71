"""The combinations of values that a sweep runs."""

import itertools
import json
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ...content.io.yaml_nodes import parse_yaml
from ...ecs.schema.nodes import Node, error_at
from ..parallel.recipe import Recipe
from ..trace import plain

MODS = "mods"
MAX_RUNS = 1_000_000
Variations = Mapping[str, Iterable[Any]] | Iterable[str]


@dataclass(frozen=True, slots=True)
class Variant:
    values: dict[str, Any]
    recipe: Recipe


def read_variations(vary: Variations) -> dict[str, list[Any]]:
    """From a mapping, or from texts such as `a.b=[1, 2]`."""
    if isinstance(vary, Mapping):
        given = [(path, None if isinstance(each, str | Mapping) else plain(list(each))) for path, each in vary.items()]
    else:
        texts = [text.partition("=") for text in ([vary] if isinstance(vary, str) else vary)]
        given = [(path.strip(), _typed(parse_yaml(text, f"--vary {path}"))) for path, _, text in texts]
    variations: dict[str, list[Any]] = {}
    for path, values in given:
        if not isinstance(values, list) or not values:
            raise error_at(f"--vary {path}", f"expected a list of values, as in '{path}=[1, 2]'")
        if path in variations:
            raise error_at(f"--vary {path}", "this is given twice")
        if path == "seed":
            raise error_at("--vary seed", "use --seeds for their number, and --seed for the first")
        if len(set(map(json.dumps, values))) < len(values):
            raise error_at(f"--vary {path}", "a value is given twice; use --seeds for replicates")
        variations[path] = values
    return variations


def _typed(node: Node) -> Any:
    """Text becomes a number or a truth value only if that is written the same way, so `010` and `no` stay."""
    if node.is_mapping:
        return {key: _typed(entry) for key, entry in node.value.items()}
    if node.is_list:
        return [_typed(entry) for entry in node.value]
    if not (node.is_null or node.quoted):
        with suppress(ValueError):
            value = json.loads(node.value)
            if isinstance(value, int | float) and abs(value) < math.inf and json.dumps(value) == node.value:
                return value
    return node.plain()


def variants_of(recipe: Recipe, variations: Mapping[str, list[Any]], seeds: int) -> list[Variant]:
    if not 1 <= (runs := math.prod(map(len, variations.values())) * seeds) <= MAX_RUNS:
        raise error_at("sweep", f"this would be {runs:,} runs, and a sweep has from 1 to {MAX_RUNS:,}")
    variants = []
    for combination in itertools.product(*variations.values()):
        values, varied = dict(zip(variations, combination)), recipe
        for path, value in values.items():
            if path == MODS:
                mods = [each.text() for each in Node.of(value, f"--vary {MODS}").items()]
                varied = replace(varied, mods=(*varied.mods, *mods))
            else:
                varied = varied.setting(path, value)
        variants.append(Variant(values, varied))
    return variants
