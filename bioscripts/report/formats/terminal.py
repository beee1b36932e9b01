"""A compact, coloured view for a terminal."""

import os
import shutil

import click
import numpy as np

from ...models.results import Prediction
from ..colours import STATE_COLOURS
from .format import Format, confidence, runs, states
from .own import summary

__all__ = ["VIEW"]

BARS = np.array(list(" ▁▂▃▄▅▆▇█"))
MARGIN, WIDEST = 11, 100
LEGEND = "H helix, E strand, - coil; confidence from 0 to 9; bars from 0 to 100%. Use -o or --format tsv for numbers.\n"


def _styled(text: str, colour: str | None = None) -> str:
    if os.environ.get("NO_COLOR"):
        return text
    return click.style(text, fg=tuple(bytes.fromhex(colour[1:])) if colour else None, bold=not colour or None)  # type: ignore[arg-type]


def _printable(text: object) -> str:
    return "".join(
        letter if letter.isprintable() else "?" for letter in (f"{text:.2f}" if isinstance(text, float) else str(text))
    )


def _view(each: Prediction) -> str:
    columns, row = each.columns, summary(each)
    width = max(10, min(WIDEST, (shutil.get_terminal_size().columns - MARGIN) // 10 * 10))
    tracks = {"confidence": confidence(each)} if "ss3" in columns else {}
    for label, name, full in (("exposure", "rsa", 100), ("disorder", "p_disorder", 1)):
        if name in columns:
            tracks[label] = "".join(BARS[np.rint(columns[name] / full * (len(BARS) - 1)).astype(int)])
    lines = [
        "",
        f"{_styled(_printable(row.pop('id')))}  {row.pop('length')} residues, model {_printable(row.pop('model'))}",
    ]
    lines += [
        f"{_printable(name):>{2 * MARGIN - 8}}  {_printable(value)}" for name, value in row.items() if value != ""
    ]
    calls = states(each).replace("C", "-") if "ss3" in columns else ""
    for start in range(0, len(each.protein), width) if tracks else ():
        block = slice(start, start + width)
        shown = {str(start + 1): each.protein.sequence[block]}
        if calls:
            stretches = runs(columns["ss3"][block])
            shown["structure"] = "".join(
                _styled(calls[block][a:b], STATE_COLOURS[columns["ss3"][start + a]]) for a, b in stretches
            )
        shown |= {label: text[block] for label, text in tracks.items()}
        lines += ["", *(f"{label:>{MARGIN - 1}} {text}" for label, text in shown.items())]
    return "\n".join(lines) + "\n"


VIEW = Format("view.txt", _view, LEGEND)
