"""Optuna's studies: one SQLite file beside each file of tuned settings."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import optuna
from filelock import FileLock, Timeout
from sqlalchemy import URL
from sqlalchemy.exc import DatabaseError

from features.errors import InputError
from podium.store.files import drafting, require_writable

FORMAT = 1
DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


@dataclass(frozen=True)
class Trial:
    """`gain` is the score, negated where lower is better. A pruned trial has none."""

    model: str
    gain: float | None
    settings: dict[str, object]


@contextmanager
def open_studies(path: Path) -> Iterator[optuna.storages.RDBStorage]:
    """For one tuning run at a time. The system lets go of the lock when a process is killed."""
    require_writable(path)
    with _lock(path), _explaining(path):
        if not path.exists():
            _create(path)
        with _connect(path) as storage:
            yield storage


def read_trials(path: Path) -> list[Trial]:
    """The finished trials of every study in the file, in the order in which they ended."""
    if not path.exists():
        return []
    with _explaining(path), _connect(path) as storage:
        found = [
            (trial, study.user_attrs.get("model", study.study_name))
            for study in optuna.get_all_study_summaries(storage, include_best_trial=False)
            for trial in optuna.load_study(study_name=study.study_name, storage=storage).trials
            if trial.state.name in ("COMPLETE", "PRUNED")
        ]
    found.sort(key=lambda pair: str(pair[0].datetime_complete))
    return [Trial(m, t.value if t.state.name == "COMPLETE" else None, t.params) for t, m in found]


def _lock(path: Path) -> AbstractContextManager[object]:
    lock = path.with_suffix(".lock")
    try:
        return FileLock(lock, timeout=0).acquire()
    except Timeout as error:
        raise InputError.at(path, None, "another `podium tune` is working on this study") from error
    except OSError as error:
        raise InputError.at(lock, None, f"cannot be written: {error.strerror}") from error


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
    with closing(sqlite3.connect(path)) as database:
        (found,) = database.execute("PRAGMA user_version").fetchone()
    if found != FORMAT:
        raise InputError.at(path, None, f"has format {found}; this Podium reads format {FORMAT}")
    storage = optuna.storages.RDBStorage(
        URL.create("sqlite", database=str(path)).render_as_string()
    )
    try:
        yield storage
    finally:
        storage.remove_session()
        storage.engine.dispose()


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    """Give SQLite's own cause. Optuna and SQLAlchemy wrap it in guesses and the statement."""
    try:
        yield
    except (sqlite3.Error, DatabaseError, optuna.exceptions.StorageInternalError) as error:
        root: BaseException = error
        while root.__cause__ and not isinstance(root, sqlite3.Error):
            root = root.__cause__
        name = getattr(root, "sqlite_errorname", "")
        if name == "SQLITE_FULL":
            cause = "cannot be written: the disk is full; finished trials are kept"
        elif name.startswith(DAMAGED):
            cause = f"the study is damaged ({root}); move it away to start afresh"
        else:
            cause = f"the study cannot be used ({root}); check its disk's space and permissions"
        raise InputError.at(path, None, cause) from error
