"""Write down everything that was inferred about a folder, as its competition.toml."""

from os.path import relpath
from pathlib import Path
from typing import Any

import polars as pl
import tomli_w

from features.columns import RATING
from features.folder.layout import Layout
from features.folder.source import Source


def init_toml(layout: Layout) -> str:
    """A file under which the folder reads as it does now, with the ratings' range as its scale."""
    settings = layout.settings
    document: dict[str, Any] = {
        "metric": layout.metric,
        "scale": settings.scale or (_range(layout) if layout.k is None else None),
        "holdout": layout.holdout,
        "repeats": settings.repeats if layout.k is None else bool(settings.repeats),
        "split": settings.split or None,
    }
    for table, sources in layout.sources.items():
        if sources:
            document[table] = _section(layout.folder, sources)
        elif settings.sections[table].file is not None:
            document[table] = {"file": []}
    return tomli_w.dumps({key: value for key, value in document.items() if value is not None})


def _range(layout: Layout) -> tuple[float, float] | None:
    rated = [*layout.sources["train"], *layout.sources["valid"]]
    levels = pl.concat(source.read()[RATING] for source in rated).unique().sort()
    return (levels[0], levels[-1]) if len(levels) > 1 else None


def _section(folder: Path, sources: list[Source]) -> dict[str, Any]:
    """The files, and the keys on which they all agree."""
    files = [Path(relpath(source.path, folder)).as_posix() for source in sources]
    first, *rest = (
        {
            "separator": source.file.header and source.file.header.separator,
            "encoding": source.section.encoding,
            "header": source.section.header,
            **source.section.stated,
            **source.roles.columns,
        }
        for source in sources
    )
    agreed = {k: v for k, v in first.items() if v is not None and all(r.get(k) == v for r in rest)}
    return {"file": files if rest else files[0], **agreed}
