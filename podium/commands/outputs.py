"""Where a command may write."""

from collections.abc import Iterable
from pathlib import Path

from features.errors import InputError
from podium.options import Options
from podium.store.files import require_writable
from podium.store.runs import runs_folder
from podium.store.tuned import settings_files


def require_output(path: Path, inputs: Iterable[Path], options: Options) -> None:
    """Refuse a path that cannot be written, or whose writing would lose something."""
    if path.resolve().is_relative_to(runs_folder(options.workdir).resolve()):
        raise InputError.at(path, None, "is among the kept runs, which are never overwritten")
    sources = [*inputs, *settings_files(options), *options.plugins, *options.external]
    require_writable(path, [source for source in sources if source.exists()])
