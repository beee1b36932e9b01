"""Whole commands, start-up included. Arguments name the parts to run: peer, scale.

``peer`` needs the ``reference`` extra. Run it on an idle machine, once the weights are converted.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tools import REPOSITORY, show

from bioscripts.datasets.catalogue import load_dataset
from bioscripts.features.esm.backbones import BACKBONES
from bioscripts.protein import AMINO_ACIDS
from bioscripts.svm.resources import Resources

CABINS = (sys.executable, "-m", "bioscripts")
MODELS = {"best": "esm2-650m", "balanced": "esm2-150m", "fast": "esm2-35m"}
PEER_BATCH = 1024  # residues


def measure(*command: str | Path, folder: Path | None = None) -> dict[str, float]:
    """GNU time reports the memory, as a child of this process would inherit its peak."""
    started = time.perf_counter()
    done = subprocess.run(
        ["time", "--format=%M", *command],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return {"seconds": time.perf_counter() - started, "peak MB": int(done.stderr.split()[-1]) // 1024}


def write_fasta(path: Path, sequences: Sequence[str]) -> Path:
    path.write_text("".join(f">p{number}\n{sequence}\n" for number, sequence in enumerate(sequences)))
    return path


def forward_seconds(backbone: str, sequences: Sequence[str]) -> float:
    """The float32 forward pass alone: loaded, warmed up, tokenised, and with peptides in batches of like length."""
    import torch
    from transformers import EsmModel, EsmTokenizer

    source: dict = {
        "pretrained_model_name_or_path": BACKBONES[backbone].repository,
        "revision": BACKBONES[backbone].revision,
    }
    model, tokeniser = (
        EsmModel.from_pretrained(**source, add_pooling_layer=False),
        EsmTokenizer.from_pretrained(**source),
    )
    torch.set_num_threads(Resources().thread_count())
    ordered, longest = sorted(sequences, key=len), max(map(len, sequences))
    size = PEER_BATCH // longest if longest < 100 else 1
    batches = [
        tokeniser(ordered[at : at + size], padding=True, return_tensors="pt") for at in range(0, len(ordered), size)
    ]
    with torch.inference_mode():
        model(**tokeniser(ordered[0][:200], return_tensors="pt"))
        started = time.perf_counter()
        for batch in batches:
            model(**batch)
    return time.perf_counter() - started


def peer(folder: Path) -> None:
    sequences = [protein.sequence for protein in load_dataset("deeploc-hard").proteins]
    inputs = {
        "30 proteins": [sequence for sequence in sequences if len(sequence) <= 1022][:30],
        "300 peptides": [sequence[: 10 + at % 21] for at, sequence in enumerate(sequences[:300])],
        "4 long chains": [sequence for sequence in sequences if 1500 < len(sequence) < 2500][:4],
    }
    rows = []
    for model, name in [*(("best", name) for name in inputs), ("balanced", "30 proteins"), ("fast", "30 proteins")]:
        ours = measure(
            *CABINS, "predict", write_fasta(folder / "in.fa", inputs[name]), "--model", model, "-o", folder / "out"
        )
        theirs = forward_seconds(MODELS[model], inputs[name])
        size = sum(map(len, inputs[name]))
        rows.append(
            {
                "model": model,
                "input": name,
                "residues": size,
                **ours,
                "transformers": theirs,
                "ratio": theirs / ours["seconds"],
            }
        )
        show("Beside transformers", rows)


def scale(folder: Path) -> None:
    """Each job at a usual size, and at ten times that."""
    random, rows = np.random.default_rng(0), []
    domains = [protein.sequence for protein in load_dataset("tape-train").proteins]
    pssms = sorted((REPOSITORY / "workflow/example/profiles").iterdir())

    def timed(job: str, size: int, *command: str | Path) -> None:
        rows.append({"job": job, "size": size, **measure(*command, folder=folder)})
        print(rows[-1], flush=True)

    one = write_fasta(folder / "one.fa", [next(sequence for sequence in domains if len(sequence) == 300)])
    for model in ("sequence", *reversed(MODELS)):
        timed(f"one protein, {model}", 1, *CABINS, "predict", one, "--model", model)
    timed(
        "titin's length, fast",
        35_000,
        *CABINS,
        "predict",
        write_fasta(folder / "t.fa", ["".join(domains)[:35_000]]),
        "--model=fast",
    )
    for times in (1, 10):
        here = folder / str(times)
        (here / "pssms").mkdir(parents=True)
        fasta = write_fasta(here / "sequences.fasta", [*domains, *(each[::-1] for each in domains)][: 2000 * times])
        predict = (*CABINS, "predict", "-o", here / "out")
        timed("proteins, sequence", 2000 * times, *predict, fasta, "--model=sequence")
        timed(
            "the same from Python",
            2000 * times,
            sys.executable,
            "-c",
            f"import bioscripts; bioscripts.predict({str(fasta)!r}, 'sequence')",
        )
        (here / "mine.yaml").write_text(
            f"{{datasets: [], results: {here}/run, predict: {{inputs: [{fasta}], models: [sequence]}}}}"
        )
        timed("the same by the workflow", 2000 * times, *CABINS, "run", "--configfile", here / "mine.yaml")
        few = write_fasta(here / "few.fa", domains[: 100 * times])
        timed("proteins, fast", 100 * times, *predict, few, "--model=fast")
        timed(
            "the same in every format",
            100 * times,
            *predict,
            few,
            "--model=fast",
            "--format=ss2,horiz,netsurfp,jalview,gff3,a3m,json,png,html",
        )
        for number in range(200 * times):
            shutil.copy(pssms[number % len(pssms)], here / "pssms" / f"{number}.pssm.gz")
        timed("PSSM files", 200 * times, *predict, here / "pssms")
        letters = random.choice(np.frombuffer(f"{AMINO_ACIDS}-".encode(), np.uint8), (5000 * times, 500))
        timed(
            "alignment rows, 500 wide",
            5000 * times,
            *predict,
            write_fasta(here / "deep.a3m", [row.tobytes().decode() for row in letters]),
        )
        write_fasta(fasta, domains[: 1000 * times])
        labels = (
            f"p{at}\t{'yes' if each.count('C') > 3 else 'no'}\n" for at, each in enumerate(domains[: 1000 * times])
        )
        (here / "proteins.tsv").write_text("id\tmine\n" + "".join(labels))
        timed(
            "cv of own labels, relatives together",
            1000 * times,
            *CABINS,
            "cv",
            "--dataset",
            here,
            "--task=mine",
            "--codings=aa1",
            "-o",
            here / "cv",
        )
    show("Scale", rows)


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (peer, scale)}
    for chosen in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[chosen](Path(scratch))
