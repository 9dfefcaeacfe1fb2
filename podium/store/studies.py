"""Optuna's studies: one SQLite file beside each file of tuned settings."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import optuna
from filelock import FileLock, Timeout
from sqlalchemy import URL
from sqlalchemy.exc import DatabaseError

from features.errors import InputError
from podium.store.files import drafting, require_writable

FORMAT = 1


@dataclass(frozen=True)
class Trial:
    """`gain` is the score, negated where lower is better. A pruned trial has none."""

    model: str
    gain: float | None
    settings: dict[str, object]


def study_path(settings_path: Path) -> Path:
    return settings_path.with_suffix(".sqlite")


@contextmanager
def open_studies(path: Path) -> Iterator[optuna.storages.RDBStorage]:
    """For one tuning run at a time. The system lets go of the lock when a process is killed."""
    require_writable(path)
    try:
        with FileLock(path.with_suffix(".lock"), timeout=0):
            if not path.exists():
                _create(path)
            with _connect(path) as storage:
                yield storage
    except Timeout as error:
        raise InputError.at(path, None, "another `podium tune` is working on this study") from error


def read_trials(path: Path) -> list[Trial]:
    """The finished trials of every study in the file, in the order in which they ended."""
    if not path.exists():
        return []
    with _connect(path) as storage:
        found = [
            (trial, study.user_attrs.get("model", study.study_name))
            for study in optuna.get_all_study_summaries(storage, include_best_trial=False)
            for trial in optuna.load_study(study_name=study.study_name, storage=storage).trials
            if trial.state.name in ("COMPLETE", "PRUNED")
        ]
    found.sort(key=lambda pair: str(pair[0].datetime_complete))
    return [Trial(m, t.value if t.state.name == "COMPLETE" else None, t.params) for t, m in found]


def _create(path: Path) -> None:
    """Under another name, because a kill among Optuna's first statements leaves half a schema."""
    with drafting(path) as draft:
        with closing(sqlite3.connect(draft)) as database:
            database.execute(f"PRAGMA user_version = {FORMAT}")
        with _connect(draft):
            pass
        draft.replace(path)


@contextmanager
def _connect(path: Path) -> Iterator[optuna.storages.RDBStorage]:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with closing(sqlite3.connect(path)) as database:
            (found,) = database.execute("PRAGMA user_version").fetchone()
        if found != FORMAT:
            raise InputError.at(
                path, None, f"has format {found}; this Podium reads format {FORMAT}"
            )
        storage = optuna.storages.RDBStorage(
            URL.create("sqlite", database=str(path)).render_as_string()
        )
        try:
            yield storage
        finally:
            storage.remove_session()
            storage.engine.dispose()
    except (sqlite3.Error, DatabaseError, optuna.exceptions.StorageInternalError) as error:
        cause = (
            f"the study cannot be used ({error}); if it is damaged, move it away to start afresh"
        )
        raise InputError.at(path, None, cause) from error
