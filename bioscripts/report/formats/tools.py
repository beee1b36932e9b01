"""The layouts that other programs read: PSIPRED's, HH-suite's, NetSurfP's, Jalview's and GFF3."""

import re
from urllib.parse import quote

import numpy as np

from ...io.fasta import fasta_text
from ...io.tables import text_cell
from ...models.results import Prediction
from ...protein import TIEN_AREAS, residue_codes
from .format import Format, confidence, runs, states

__all__ = ["A3M", "GFF3", "HORIZ", "JALVIEW", "JALVIEW_FASTA", "NETSURFP", "SS2"]

BLOCK = 60
SEGMENT_TYPES = {"H": "peptide_helix", "E": "beta_strand"}
DISORDER_TYPE = "intrinsically_unstructured_polypeptide_region"  # SO:0100003
NETSURFP_COLUMNS = {
    "rsa": "tien",
    "asa": "asa",
    "q3": "ss3",
    **{f"p[q3_{state}]": f"p_{state}" for state in "HEC"},
    "q8": "ss8",
    **{f"p[q8_{state}]": f"p8_{state}" for state in "GHIBESTC"},
    "phi": "",
    "psi": "",
    "disorder": "p_disorder",
}


def _ss2(each: Prediction) -> str:
    scores = (each.columns[f"p_{state}"].tolist() for state in "CHE")
    rows = zip(range(1, len(each.protein) + 1), each.protein.sequence, states(each), *scores, strict=True)
    # Rosetta stops unless these are the first four words.
    head = "# PSIPRED VFORMAT (PSIPRED layout, Cabins)\n\n"
    return head + "".join(["%4d %c %c  %6.3f %6.3f %6.3f\n" % row for row in rows])  # noqa: UP031


def _horiz(each: Prediction) -> str:
    text, digits, calls = "# PSIPRED HFORMAT (PSIPRED layout, Cabins)\n", confidence(each), states(each)
    for start in range(0, len(calls), BLOCK):
        block = slice(start, min(start + BLOCK, len(calls)))
        ruler = "".join(f"{position:10d}" for position in range(start + 10, block.stop + 1, 10))
        text += (
            f"\nConf: {digits[block]}\nPred: {calls[block]}\n  AA: {each.protein.sequence[block]}\n      {ruler}\n\n"
        )
    return text


def _fasta(each: Prediction) -> str:
    return fasta_text([each.protein])


def _a3m(each: Prediction) -> str:
    head = f">ss_pred Cabins secondary structure\n{states(each)}\n>ss_conf Cabins confidence\n{confidence(each)}\n"
    return head + _fasta(each) + each.protein.alignment


def _netsurfp(each: Prediction) -> str:
    columns = dict(each.columns)
    if "asa" in columns:
        columns["tien"] = columns["asa"] / TIEN_AREAS[residue_codes(each.protein.sequence)]
    # Its readers split at commas, whatever the quoting.
    name = text_cell(re.sub('[,"]', "_", each.protein.id)).replace("%", "%%")
    cells = (
        "" if key not in columns else "%.6f" if columns[key].dtype.kind == "f" else "%s"
        for key in NETSURFP_COLUMNS.values()
    )
    line = ",".join([name, "%s", "%d", *cells]) + "\n"
    values = (columns[key].tolist() for key in NETSURFP_COLUMNS.values() if key in columns)
    return "".join(
        [line % row for row in zip(each.protein.sequence, range(1, len(each.protein) + 1), *values, strict=True)]
    )


def _jalview(each: Prediction) -> str:
    def track(kind: str, label: str, description: str, values: list[str]) -> str:
        return f"{kind}\t{label}\t{description}\t{'|'.join(values)}|\n"

    text = f"SEQUENCE_REF\t{each.protein.id}\t1\n"
    if "ss3" in each.columns:
        text += track("NO_GRAPH", "Structure", "Predicted class", [state.strip("C") for state in states(each)])
        text += track("BAR_GRAPH", "Confidence", "0 to 9", list(confidence(each)))
    for column, label, description in (("rsa", "Accessibility", "Percent"), ("p_disorder", "Disorder", "Probability")):
        if column in each.columns:
            text += track("BAR_GRAPH", label, description, [f"{value:.2f}" for value in each.columns[column].tolist()])
    return text


def _gff3(each: Prediction) -> str:
    name, columns = quote(each.protein.id, ".:^*$@!+_?-|").replace("~", "%7E"), each.columns
    segments = [
        (start, stop, SEGMENT_TYPES[state], columns[f"p_{state}"])
        for start, stop in runs(columns["ss3"])
        if (state := columns["ss3"][start]) in SEGMENT_TYPES
    ]
    is_disordered = columns.get("p_disorder", np.zeros(1)) >= 0.5
    segments += [(*run, DISORDER_TYPE, columns["p_disorder"]) for run in runs(is_disordered) if is_disordered[run[0]]]
    lines = (
        f"{name}\tCabins\t{kind}\t{start + 1}\t{stop}\t{chances[start:stop].mean():.3f}\t.\t.\tID={name}.{number}\n"
        for number, (start, stop, kind, chances) in enumerate(sorted(segments, key=lambda segment: segment[:3]), 1)
    )
    return f"##sequence-region {name} 1 {len(each.protein)}\n" + "".join(lines)


SS2 = Format(".ss2", _ss2, needs="ss3")
HORIZ = Format(".horiz", _horiz, needs="ss3")
A3M = Format(".a3m", _a3m, needs="ss3")
NETSURFP = Format("netsurfp.csv", _netsurfp, ",".join(["id", "seq", "n", *NETSURFP_COLUMNS]) + "\n")
JALVIEW = Format("annotations.jalview", _jalview, "JALVIEW_ANNOTATION\n")
JALVIEW_FASTA = Format("jalview.fasta", _fasta)
GFF3 = Format("segments.gff3", _gff3, "##gff-version 3\n", needs="ss3")
