"""Runs the `entworld` command in this process."""

import contextlib
import io
from typing import NamedTuple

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
