"""Follows the tutorial as a reader would: writes each listing, runs each command, and compares what it prints."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from commands import entworld

DOCS = Path(__file__).parents[2] / "docs"


def output_of(command):
    program, *arguments = shlex.split(command)
    if program == "python":
        return subprocess.run([sys.executable, *arguments], capture_output=True, text=True).stdout
    result = entworld(*arguments)
    assert result.status == 0, result.err
    return result.out.replace("\\", "/")


def test_the_tutorial_prints_what_it_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = 0
    for language, block in re.findall(r"```(\w+)\n(.*?)```", (DOCS / "tutorial.md").read_text("utf-8"), re.S):
        if language != "console":
            path = Path(block.split()[1])
            path.parent.mkdir(exist_ok=True)
            path.write_text(block, "utf-8")
            continue
        for session in block.split("$ ")[1:]:
            command, *promised = session.splitlines()
            printed = rest = " ".join(output_of(command).split())
            for line in promised:
                _, found, rest = rest.partition(" ".join(line.split()))
                assert found, f"`{command}` does not print `{line}` at that point: {printed}"
            commands += 1
    assert commands == 7
