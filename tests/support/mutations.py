"""Damages text as slips of the hand and of the disk do. FUZZ_ROUNDS makes the search longer."""

import os
import re

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "100"))
_TOKEN = re.compile(r"[\w.]+|\s+|.")
_ODD = (
    *("", "0", "-1", "1.5", "256", "70000", "9" * 20, "1e400", "nan", "²", "null", "true", "[]", "{}", '""', "[[]]"),
    *(
        "[1, 2]",
        "{a: b}",
        "{normal: [1e299, 1]}",
        "${guests}",
        "*guard",
        "\t",
        "\n",
        "\\",
        "#",
        ":",
        "<",
        "&",
        "\\ud800",
    ),
)


def mutated(text, dice):
    tokens = _TOKEN.findall(text)
    words = [index for index, token in enumerate(tokens) if re.match(r"\w", token)]
    numbers = [index for index in words if tokens[index][0].isdigit()]
    for _ in range(dice.choice((1, 1, 1, 2, 3))):
        at, kind = dice.choice(words), dice.random()
        if kind < 0.3:  # these mostly leave the file well-formed, and so reach further
            tokens[dice.choice(numbers)] = str(dice.choice((-1, 0, 1, 2, 3, 5, 300)))
        elif kind < 0.55:
            tokens[at] = dice.choice(_ODD)
        elif kind < 0.8:
            tokens[at] = tokens[dice.choice(words)]
        else:
            tokens[dice.randrange(len(tokens))] = dice.choice(_ODD)
    text, kind = "".join(tokens), dice.random()
    groups = list(re.finditer(r"\[[^\[\]]*\]|\{[^{}]*\}|(?m:^.*\n)|\"[^\"]*\"", text) if kind < 0.1 else ())
    groups += re.finditer(r"\[[^\[\]]*\]|\{[^{}]*\}", text) if kind < 0.3 else ()
    if groups:
        group = dice.choice(groups)
        text = text[: group.start()] + dice.choice((*_ODD, dice.choice(groups)[0])) + text[group.end() :]
    data = bytearray(text.encode())
    if kind > 0.95:
        data[dice.randrange(len(data))] = dice.randrange(256)
    return data[: dice.randrange(len(data))] if kind > 0.98 else data
