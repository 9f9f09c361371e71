"""The `entworld` command."""

import _thread
import importlib
import io
import os
import pkgutil
import sys
import threading
import traceback
from pathlib import Path

import click

from ..parallel.executor import own_the_process
from . import commands
from .output import echo

CRASHED = 1
BAD_INPUT = 2
INTERRUPTED = 130
_SECONDS_UNTIL_NEXT_TRY = 0.02


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="entworld")
def entworld() -> None:
    """Simulate game characters, crowds and squads."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit: 0 if it did its job, 2 for bad input, 1 for a crash, 130 after Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # users' names, on a console that lacks their letters
    if arguments is None:  # the process is ours
        own_the_process()
        sys.unraisablehook = _interrupt_again
    sys.exit(_status_of(arguments))


def _interrupt_again(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that lands in a finaliser or a callback, of which compiling is full."""
    if isinstance(lost.exc_value, KeyboardInterrupt):
        threading.Timer(_SECONDS_UNTIL_NEXT_TRY, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(lost)


def _users_frames(error: BaseException) -> list[str] | None:
    """The lines of a traceback that are in the user's own files, or None if the fault may be ours."""
    ours = tuple(str(Path(__file__).parents[2] / folder) for folder in ("ecs", "components", "systems", "content"))
    frames = traceback.extract_tb(error.__cause__.__traceback__) if error.__cause__ else []
    theirs = [frame for frame in frames if not frame.filename.startswith(ours)]
    called_theirs = frames[1:2] == theirs[:1]  # the first frame is the brain's call
    return traceback.format_list(theirs) if called_theirs else None


def _from_the_plugin_on(error: BaseException) -> str | None:
    """The traceback from where it enters a plugin's file, if it does."""
    from ...content.loading.plugins import is_plugin_file

    entry = error.__traceback__
    while entry and not is_plugin_file(entry.tb_frame.f_globals.get("__name__", "")):
        entry = entry.tb_next
    return entry and "".join(traceback.format_exception(type(error), error, entry))


def _status_of(arguments: list[str] | None) -> int:
    try:
        return int(entworld.main(arguments, "entworld", standalone_mode=False) or 0)
    except click.ClickException as error:
        shown = io.StringIO()
        error.show(shown)
        echo(shown.getvalue(), err=True, nl=False)
        return BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        from ...ecs import ContentError
        from ...systems.brain import BehaviourError

        if isinstance(error, SystemError) and isinstance(error.__cause__, KeyboardInterrupt):
            return INTERRUPTED  # how Numba reports Ctrl-C from some kernels
        if isinstance(error, BehaviourError) and (frames := _users_frames(error)) is not None:
            echo("".join([*frames, str(error)]), err=True)
            return CRASHED
        is_bad_file = isinstance(error, OSError) and error.filename
        if story := _from_the_plugin_on(error):
            echo(story, err=True, nl=False)
            return BAD_INPUT if is_bad_file or isinstance(error, ContentError) else CRASHED
        if isinstance(error, OSError) and is_bad_file:
            echo(f"{error.filename}: {error.strerror}", err=True)
        elif isinstance(error, ContentError):
            echo(str(error), err=True)
        else:
            raise
        return BAD_INPUT
