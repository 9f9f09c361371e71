"""Progress bars, on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..training.budget import Report


@contextmanager
def progress_bars() -> Iterator["Report"]:
    """A bar for each task that is reported. Where there is no terminal, only their last state is printed."""
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[remark]}", markup=False),
    )
    tasks: dict[str, progress.TaskID] = {}
    with progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bars:

        def report(name: str, done: float, remark: str) -> None:
            if name not in tasks:
                tasks[name] = bars.add_task(name, total=1.0, remark=remark)
            bars.update(tasks[name], completed=done, remark=remark)

        yield report
