"""A protein's prediction, and the journal that lets a stopped run resume."""

import json
import time
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

import numpy as np

from ..io.spool import Store
from ..protein import Protein

__all__ = ["Journal", "Layout", "Prediction"]

COMMIT_SECONDS = 1


@dataclass(frozen=True, eq=False)
class Prediction:
    protein: Protein
    model: str
    columns: dict[str, np.ndarray]  # a value for each residue
    traits: dict[str, str | float]


@dataclass(frozen=True)
class Layout:
    """The columns that the models of a run can fill."""

    residues: list[str]
    proteins: list[str]


class Journal(Store):
    """Finished predictions, by their protein's sequence and profile. One process at a time may hold it."""

    # Without a sync at each commit a power cut can lose the last results, but cannot damage the file.
    schema = """
        PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
        CREATE TABLE IF NOT EXISTS run (stamp TEXT, layout TEXT);
        CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, description TEXT, arrays BLOB);
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._committed = time.monotonic()

    def begin(self, stamp: str, layout: Layout) -> int:
        """Forget the results of other models or settings. Returns the number that are left."""
        if self._database.execute("SELECT stamp FROM run").fetchall() != [(stamp,)]:
            with self._database:
                self._database.execute("DELETE FROM results")
                self._database.execute("DELETE FROM run")
                self._database.execute("INSERT INTO run VALUES (?, ?)", (stamp, json.dumps(vars(layout))))
        return self._database.execute("SELECT count(*) FROM results").fetchone()[0]

    def layout(self) -> Layout:
        return Layout(**json.loads(self._database.execute("SELECT layout FROM run").fetchone()[0]))

    def _key(self, protein: Protein) -> bytes:
        profile = protein.profile.kind.encode() + protein.profile.as_matrix().tobytes() if protein.profile else b""
        return sha256(f"{protein.sequence} {protein.note} ".encode() + profile).digest()

    def get(self, protein: Protein) -> Prediction | None:
        query = "SELECT description, arrays FROM results WHERE key = ?"
        if (row := self._database.execute(query, (self._key(protein),)).fetchone()) is None:
            return None
        model, note, traits, types = json.loads(row[0])
        columns, offset = {}, 0
        for name, kind in types.items():
            columns[name] = np.frombuffer(row[1], kind, len(protein), offset)
            offset += columns[name].nbytes
        return Prediction(replace(protein, note=note), model, columns, traits)

    def put(self, protein: Protein, result: Prediction) -> None:
        """`protein` is as it was read, before any search."""
        types = {name: values.dtype.str for name, values in result.columns.items()}
        description = json.dumps([result.model, result.protein.note, result.traits, types])
        arrays = b"".join(values.tobytes() for values in result.columns.values())
        self._database.execute(
            "INSERT OR IGNORE INTO results VALUES (?, ?, ?)", (self._key(protein), description, arrays)
        )
        if time.monotonic() - self._committed > COMMIT_SECONDS:
            self._database.commit()
            self._committed = time.monotonic()
