"""Readers of the benchmark sets that have profiles. Each format is peculiar to its set."""

import html
import re
from collections.abc import Iterable
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from ..io.dssp import parse_dssp, read_dssp
from ..io.files import numbered_lines
from ..io.profiles import alignment_profile
from ..io.pssm import check_same_sequence, read_pssm
from ..protein import SS8, Profile, Protein
from .dataset import Dataset
from .download import fetch, fetch_one, files_under, read_list

__all__ = ["ONE_CHAIN", "blind", "cb513", "dssp_chains", "jpred", "pdb25", "rs126", "rs126_psiblast"]

ONE_CHAIN = "one-chain entries"
NEWER_PROFILES = "The PSI-BLAST scores are newer than the papers', which flatters our figures."


def _keyed_lines(path: Path) -> list[tuple[str, str]]:
    fields = (line.strip().partition(":") for _, line in numbered_lines(path))
    return [(key, value.replace(",", "")) for key, colon, value in fields if colon]


def _states(letters: str) -> np.ndarray:
    return np.array([letter if letter in SS8 else "C" if letter in "_-" else "" for letter in letters], "U1")


def _structures(names: Iterable[str]) -> dict[str, dict[str, Protein]]:
    """The chains of DSSP files, some of which were saved from a web page."""
    chains = {}
    for name, path in fetch(sorted(set(names))).items():
        if name.startswith("dssp-html/"):
            (entry,) = re.findall(r"(?s)==== Secondary Structure.*?</pre>", path.read_text(encoding="utf-8"))
            text = html.unescape(re.sub("<[^>]*>", "", entry))
            chains[name] = parse_dssp(path, enumerate(text.splitlines(), 1))
        else:
            chains[name] = read_dssp(path)
    return chains


def _with_accessibility(dataset: Dataset, listed_as: str, note: str = "") -> Dataset:
    """Add real accessibility, which these sets lack, from DSSP files that hold the same sequence."""
    ids = {protein.id for protein in dataset.proteins}
    rows = {row["id"]: row for row in read_list("accessibility.tsv") if row["set"] == listed_as and row["id"] in ids}
    structures = _structures(row["file"] for row in rows.values())

    def joined(protein: Protein) -> Protein:
        if (row := rows.get(protein.id)) is None:
            return protein
        rsa = structures[row["file"]][row["chain"]].labels["rsa"][int(row["start"]) - 1 :][: len(protein)]
        return replace(protein, labels={**protein.labels, "rsa": rsa})

    same_entry = [name for name, row in rows.items() if row["same_entry"] == "yes"]
    alone = [name for name, row in rows.items() if row["alone"] == "yes"]
    source = (
        f"Accessibility is known for {len(rows)} chains, from DSSP on whole entries; for "
        f"{len(rows) - len(same_entry)} of them it comes from another crystal of the same sequence."
    )
    return replace(
        dataset,
        proteins=[joined(protein) for protein in dataset.proteins],
        notes={**dataset.notes, "asa": f"{source} {note}".strip()},
        subsets={"asa": {"same entry": same_entry, ONE_CHAIN: alone}},
    )


def _on_sequence(sequence: str, rows: list[str]) -> list[str]:
    """Refit an alignment whose first row has a few residues more or fewer than the sequence."""
    if len(rows[0]) == len(sequence):
        return rows
    blocks = SequenceMatcher(None, sequence, rows[0], autojunk=False).get_matching_blocks()
    columns = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    others = ("".join(row[columns[at]] if at in columns else "." for at in range(len(sequence))) for row in rows[1:])
    return [sequence, *others]


def _cb513_proteins() -> list[Protein]:
    scaled = loadmat(fetch_one("cb513-scores"), simplify_cells=True)["X"]
    proteins = []
    for path, values in zip(fetch(files_under("cb513")).values(), scaled, strict=True):
        lines = _keyed_lines(path)
        sequence, states = dict(lines)["RES"], dict(lines)["DSSP"]
        aligned = alignment_profile(_on_sequence(sequence, [row for key, row in lines if key.startswith("align")]))
        scores = np.round(10 * values[20:].T - 5)
        profile = replace(aligned, kind="scores with alignment", scores=scores)
        proteins.append(Protein(path.stem, sequence, profile, {"ss8": _states(states)}))
    return proteins


def cb513() -> Dataset:
    dataset = Dataset("cb513", _cb513_proteins(), folds={"ss": 7, "asa": 5}, notes={"ss": NEWER_PROFILES})
    note = f"The paper's CB502 values are not available. {NEWER_PROFILES}"
    return _with_accessibility(dataset.with_rule("classic"), "cb513", note)


def _rs126_proteins() -> list[Protein]:
    proteins = []
    for path in fetch(files_under("rs126")).values():
        lines = _keyed_lines(path)
        profile = alignment_profile([row for key, row in lines if key.startswith("seq_")])
        proteins.append(Protein(path.stem, dict(lines)["OrigSeq"], profile, {"ss3": _states(dict(lines)["dssp"])}))
    return proteins


def rs126() -> Dataset:
    note = "Profiles come from the set's own alignments. It has 23,348 residues here; the papers count 25,184."
    dataset = Dataset("rs126", _rs126_proteins(), "modern", {"ss": 7, "asa": 7}, {"ss": note})
    return _with_accessibility(dataset, "rs126", "The paper's own values are not available.")


def rs126_psiblast() -> Dataset:
    twins = {protein.sequence: protein for protein in _cb513_proteins()}
    proteins = [replace(twins[each.sequence], id=each.id) for each in _rs126_proteins() if each.sequence in twins]
    note = f"The {len(proteins)} RS126 chains that are in CB513, with its scores and labels. {NEWER_PROFILES}"
    dataset = Dataset("rs126-psiblast", proteins, folds={"ss": 7, "asa": 7}, notes={"ss": note})
    note = f"The paper's own values are not available. {NEWER_PROFILES}"
    return _with_accessibility(dataset.with_rule("classic"), "rs126", note)


def pdb25() -> Dataset:
    proteins = []
    for entry in loadmat(fetch_one("25pdb"), simplify_cells=True)["pdb25"]:
        if isinstance(entry, dict) and np.shape(entry["pssm62"]) == (len(entry["seq"]), 20):
            sequence, nothing = re.sub("[a-z]", "C", entry["seq"]), np.zeros(len(entry["seq"]))
            profile = Profile("scores", entry["pssm62"], nothing, nothing)
            protein = Protein(entry["name"], sequence, profile, {"ss8": _states(entry["dssp"])})
            proteins.append(protein.without(np.array(list(sequence)) == "!"))
    return _with_accessibility(Dataset("25pdb", proteins).with_rule("modern"), "25pdb")


def dssp_chains() -> Dataset:
    rows = read_list("dssp-chains.tsv")
    structures = _structures(f"dssp/{row['entry']}.dssp" for row in rows)
    ids = [f"{row['entry']}_{row['chain']}" for row in rows]
    proteins = [
        replace(structures[f"dssp/{row['entry']}.dssp"][row["chain"]], id=name)
        for name, row in zip(ids, rows, strict=True)
    ]
    alone = [name for name, row in zip(ids, rows, strict=True) if row["alone"] == "yes"]
    note = "DSSP ran on whole entries, so interfaces count as buried."
    dataset = Dataset("dssp-chains", proteins, notes={"asa": note}, subsets={"asa": {ONE_CHAIN: alone}})
    return dataset.with_rule("modern")


def jpred() -> Dataset:
    files = fetch(files_under("jpred"))
    proteins = []
    for name in (Path(name).stem for name in files if name.endswith(".pssm")):
        protein = read_pssm(files[f"jpred/training_pssm/{name}.pssm"])
        states = files[f"jpred/dssp/{name}.dssp"].read_text(encoding="utf-8").split()[1]
        proteins.append(replace(protein, labels={"ss3": _states(states)}))
    return Dataset("jpred", proteins, "jpred", notes={"ss": "The domains of JPred4's training set that have a PSSM."})


def blind() -> Dataset:
    files = fetch(files_under("blind"))
    proteins = []
    for name in (Path(name).stem for name in files if name.endswith(".pssm")):
        pssm, dssp = files[f"blind/blind_pssm/{name}.pssm"], files[f"blind/blind_dssp_outputs/{name}.pdb.dssp"]
        searched, (structure,) = read_pssm(pssm), read_dssp(dssp).values()
        # The sequences that were searched have an X at each chain break.
        is_break = np.zeros(len(searched), bool)
        is_break[np.array(structure.breaks, int) + np.arange(len(structure.breaks))] = True
        searched = searched.without(is_break)
        check_same_sequence(pssm, searched.sequence, dssp, structure.sequence)
        proteins.append(replace(structure, id=name, profile=searched.profile))
    return Dataset("blind", proteins, test_only=True).with_rule("modern")
