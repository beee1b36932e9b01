"""Proteins and their results, kept on disk so that memory does not grow with a proteome."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import numpy as np

from ..errors import CabinsError
from ..protein import Profile, Protein
from .fasta import Record

__all__ = ["Spool", "Store"]


class Store:
    """An SQLite file or, with no path, a temporary one that goes when the process does."""

    schema: str

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        with self._errors():
            self._database = sqlite3.connect(path or "", timeout=0)
            self._database.executescript(self.schema)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        with self._errors():
            try:
                if isinstance(error, sqlite3.Error):
                    raise error
                self._database.commit()
            finally:
                self._database.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            remedy = "Free some disk space and run again."
            if name == "SQLITE_BUSY":
                remedy = "Another run is writing there: wait for it, or choose another folder."
            elif name in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
                remedy = "Delete that file and run again."
            raise CabinsError(f"{self.path or 'A temporary file'}: {error}. {remedy}") from error


class Spool(Store):
    """Proteins in the order in which their ids were first put."""

    schema = """CREATE TABLE IF NOT EXISTS proteins (
        id TEXT UNIQUE, length INT, kind TEXT, path BLOB, line INT, note TEXT,
        sequence TEXT, profile BLOB, alignment TEXT
    )"""

    def put(self, protein: Protein, path: Path | str = "", line: int = 0) -> None:
        kind, values = (
            (protein.profile.kind, protein.profile.as_matrix().tobytes()) if protein.profile else (None, None)
        )
        self._database.execute(
            "INSERT INTO proteins VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET "
            "(kind, profile, alignment) = (excluded.kind, excluded.profile, excluded.alignment)",
            (
                protein.id,
                len(protein),
                kind,
                bytes(Path(path)),
                line,
                protein.note,
                protein.sequence,
                values,
                protein.alignment,
            ),
        )

    def record(self, name: str) -> Record | None:
        """The sequence of this id, and where it was read."""
        row = self._database.execute("SELECT sequence, path, line FROM proteins WHERE id = ?", (name,)).fetchone()
        return row and Record(name, row[0], Path(os.fsdecode(row[1])), row[2])

    def remove(self, name: str) -> None:
        self._database.execute("DELETE FROM proteins WHERE id = ?", (name,))

    def whole_or_nothing(self) -> sqlite3.Connection:
        """A block whose changes are undone if it fails."""
        self._database.commit()
        return self._database

    def _select(self, condition: str) -> Iterator[Protein]:
        query = f"SELECT id, sequence, kind, profile, alignment, note FROM proteins {condition}"
        for name, sequence, kind, values, alignment, note in self._database.execute(query):
            profile = Profile.from_matrix(kind, np.frombuffer(values, np.float32)) if kind else None
            yield Protein(name, sequence, profile, alignment=alignment, note=note)

    def __iter__(self) -> Iterator[Protein]:
        return self._select("ORDER BY rowid")

    def ids(self) -> Iterator[str]:
        return (name for (name,) in self._database.execute("SELECT id FROM proteins ORDER BY rowid"))

    def __len__(self) -> int:
        return self._database.execute("SELECT count(*) FROM proteins").fetchone()[0]

    def residues(self) -> tuple[int, int]:
        """In all, and in the longest protein."""
        return self._database.execute("SELECT ifnull(sum(length), 0), ifnull(max(length), 0) FROM proteins").fetchone()

    def examples(self) -> list[Protein]:
        """One protein for each kind of profile and each note: a model takes all of a kind, or none."""
        return list(self._select("WHERE rowid IN (SELECT min(rowid) FROM proteins GROUP BY kind, note)"))
