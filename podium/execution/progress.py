"""Progress bars, on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn


@contextmanager
def progress_bars(shown: bool) -> Iterator[Progress]:
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    console = Console(stderr=True, quiet=not shown, markup=False, emoji=False, highlight=False)
    with Progress(*columns, console=console, disable=not shown, redirect_stdout=False) as bars:
        yield bars


@contextmanager
def stage(bars: Progress, description: str) -> Iterator[None]:
    """A step whose length is not known beforehand."""
    bar = bars.add_task(description, total=None)
    yield
    bars.update(bar, total=1, completed=1)
