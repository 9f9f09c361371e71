"""Runs the `entworld` command in the calling process."""

import contextlib
import io
import mmap
import time
from pathlib import Path
from typing import NamedTuple

from entworld.content import load
from entworld.tools.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str


def entworld(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(each) for each in arguments])
        except SystemExit as ending:
            return Result(ending.code, out.getvalue(), err.getvalue())


def capped_entworld(folder, *arguments, megabytes, seconds):
    """For a process of its own, which gets so much more memory, and is killed after so much more CPU time."""
    import resource

    load("siege")  # so that importing and compiling do not count
    size = int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
    caps = {resource.RLIMIT_AS: size + megabytes * 2**20, resource.RLIMIT_CPU: int(time.process_time()) + seconds}
    before = {kind: resource.getrlimit(kind) for kind in caps}
    try:
        for kind, cap in caps.items():
            resource.setrlimit(kind, (cap, before[kind][1]))
        with contextlib.chdir(folder):
            return entworld(*arguments)
    finally:
        for kind, limits in before.items():
            resource.setrlimit(kind, limits)
