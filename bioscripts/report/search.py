"""The candidates of a search for C and gamma, as a table and a picture."""

from pathlib import Path

from ..io.files import write_text
from ..svm.plan import Pair, best_pair

__all__ = ["named_pair", "write_search"]


def named_pair(pair: Pair) -> dict[str, float]:
    return {"C": pair[0], "gamma": pair[1]}


def write_search(merits: dict[Pair, float], measure: str, folder: Path) -> None:
    """`measure` is ``accuracy``, or ``MAE``, whose merit is its negative."""
    from .plots import plot_search  # matplotlib is slow to import

    values = {pair: abs(merit) for pair, merit in merits.items()}
    rows = (f"{C:.8g}\t{gamma:.8g}\t{value:.6g}\n" for (C, gamma), value in values.items())
    write_text(folder / "search.tsv", f"C\tgamma\t{measure}\n" + "".join(rows))
    plot_search(values, best_pair(merits), measure, folder / "search.png")
