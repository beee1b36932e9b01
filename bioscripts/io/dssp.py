"""Classic DSSP output, from any version of the program."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..protein import MAXIMUM_AREAS, SS8, Protein, residue_codes
from .files import Line, numbered_lines

__all__ = ["parse_dssp", "read_dssp"]

Row = tuple[str, str, int, str]  # residue, state, area, number

NUMBER, CHAIN, RESIDUE, STATE, AREA = slice(5, 10), 11, 13, 16, slice(34, 38)


def read_dssp(path: Path) -> dict[str, Protein]:
    return parse_dssp(path, numbered_lines(path))


def parse_dssp(path: Path, lines: Iterable[Line], numbered: bool = False) -> dict[str, Protein]:
    """Each chain by its letter, or ``_`` if it has none, with ``ss8`` and ``rsa`` labels and its breaks.

    If `numbered`, the label ``number`` has each residue's number in the structure.
    """
    lines = iter(lines)
    announced = None
    for _, line in lines:
        if "TOTAL NUMBER OF RESIDUES" in line and line[:5].strip().isdigit():
            announced = int(line[:5])
        if line.startswith("  #  RESIDUE"):
            break
    else:
        raise InputError(path, "not classic DSSP output. Run mkdssp with '--output-format dssp'.")
    rows: dict[str, list[Row]] = defaultdict(list)
    breaks: dict[str, list[int]] = defaultdict(list)
    previous = None
    for number, line in lines:
        if not line.strip():
            continue
        if line[RESIDUE : RESIDUE + 1] == "!":
            previous = None
            continue
        if len(line) < AREA.stop or not line[AREA].strip().isdecimal():
            raise InputError(path, "the row is truncated or damaged. Run mkdssp again.", number)
        chain, letter = line[CHAIN].replace(" ", "_"), line[RESIDUE]
        if chain == ">":
            raise InputError(
                path, "the chain ids were too long for DSSP to print. Give the mmCIF file instead.", number
            )
        if chain != previous and rows[chain]:
            breaks[chain].append(len(rows[chain]))
        previous = chain
        # Bonded cysteines are a to z. Blank, and the polyproline state of DSSP 4, are coil.
        residue = "C" if letter.islower() else letter if "A" <= letter <= "Z" else "X"
        rows[chain].append((residue, line[STATE] if line[STATE] in SS8 else "C", int(line[AREA]), line[NUMBER]))
    found = sum(map(len, rows.values()))
    if not found:
        raise InputError(path, "DSSP found no residues. It needs every backbone atom, not only CA.")
    if announced is not None and found < announced:
        raise InputError(path, f"truncated: it announces {announced} residues and has {found}. Run mkdssp again.")
    return {chain: _protein(chain, rows[chain], breaks[chain], numbered) for chain in rows}


def _protein(chain: str, rows: list[Row], breaks: list[int], numbered: bool) -> Protein:
    letters, states, areas, numbers = zip(*rows, strict=True)
    sequence = "".join(letters)
    rsa = np.minimum(100 * np.array(areas) / MAXIMUM_AREAS[residue_codes(sequence)], 100)
    labels = {"ss8": np.array(states), "rsa": rsa} | ({"number": np.array(numbers, int)} if numbered else {})
    return Protein(chain, sequence, labels=labels, breaks=tuple(breaks))
