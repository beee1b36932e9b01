"""Our own layouts: the two tables, JSON, and the page."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ...io.tables import RESIDUE_COLUMNS, header_line, residue_lines, table_line
from ...models.results import Layout, Prediction
from .format import Format, confidence, states

__all__ = ["JSON", "page", "protein_columns", "proteins_table", "residue_columns", "residues_table", "summary"]

PROTEIN_COLUMNS = ("id", "length", "model", "fold", "p_fold", "location", "p_location")
PAGE = Path(__file__).parents[1] / "templates" / "predictions.html"
LEVELS = 25  # of a track on the page, written as the letters from a


def residue_columns(layout: Layout) -> list[str]:
    return list(dict.fromkeys([*RESIDUE_COLUMNS, *(name for name in layout.residues if not name.startswith("p8_"))]))


def protein_columns(layout: Layout) -> list[str]:
    first = [name for at, name in enumerate(PROTEIN_COLUMNS) if at < 3 or name in layout.proteins]
    return list(dict.fromkeys([*first, *layout.proteins]))


def summary(each: Prediction) -> dict[str, str | float]:
    """The protein's row of ``proteins.tsv``."""
    note = {"note": each.protein.note} if each.protein.note else {}
    row: dict[str, str | float] = {
        "id": each.protein.id,
        "length": len(each.protein),
        "model": each.model,
        **each.traits,
        **note,
    }
    return {name: row[name] for name in PROTEIN_COLUMNS if name in row} | row


def residues_table(layout: Layout) -> Format:
    names = residue_columns(layout)
    return Format("residues.tsv", lambda each: residue_lines(each.protein, each.columns, names), header_line(names))


def proteins_table(layout: Layout, file_name: Callable[[], str] | None = None) -> Format:
    """`file_name` gives the name of the current protein's own files, if it has any."""
    names = protein_columns(layout) + ["file"] * bool(file_name)

    def line(each: Prediction) -> str:
        row = summary(each) | ({"file": file_name()} if file_name else {})
        return table_line((name, row.get(name, "")) for name in names)

    return Format("proteins.tsv", line, header_line(names, ()))


def _json(each: Prediction) -> str:
    columns = {
        name: (values.astype(float).round(4) if name.startswith(("p_", "p8_", "rsa", "asa")) else values).tolist()
        for name, values in each.columns.items()
    }
    return json.dumps({**summary(each), "sequence": each.protein.sequence, "residues": columns})


def _levels(shares: np.ndarray) -> str:
    return (np.rint(LEVELS * shares).astype(np.uint8) + ord("a")).tobytes().decode()


def _page_entry(each: Prediction) -> str:
    columns, entry = each.columns, {"row": summary(each), "sequence": each.protein.sequence}
    if "ss3" in columns:
        entry |= {"ss3": states(each), "confidence": confidence(each)}
    entry |= {
        name: _levels(columns[name] / full) for name, full in (("rsa", 100), ("p_disorder", 1)) if name in columns
    }
    return json.dumps(entry, separators=(",", ":")).replace("<", "\\u003c")  # so that no id can end the script


def page() -> Format:
    head, tail = PAGE.read_text(encoding="utf-8").split("PROTEINS GO HERE")
    return Format("predictions.html", _page_entry, head, ",\n", tail)


JSON = Format("predictions.json", _json, "[\n", ",\n", "\n]\n")
