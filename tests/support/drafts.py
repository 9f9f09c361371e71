"""Content written to files, as a user would have it."""

import textwrap
from pathlib import Path

import pytest

from entworld.content import ContentError, load

CORRIDOR = "map: {floors: {ground: '......'}}\n"


def write(name, text):
    """Into the working folder, which the `in_a_folder` fixture makes a temporary one."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
    return path


def load_text(text, **options):
    return load(write("s.yaml", text), **options)


def errors_of(source, **options):
    with pytest.raises(ContentError) as caught:
        load(source, **options)
    return [str(problem).replace("\\", "/") for problem in caught.value.problems]


def errors_in(text, **options):
    return errors_of(write("s.yaml", text), **options)


def on_a_corridor(text):
    """The map goes last, so that line numbers are those of the text."""
    return textwrap.dedent(text).lstrip("\n").rstrip() + "\n" + CORRIDOR


def get(world, name, cls):
    return world.get(world.named(name), cls)
