"""The shipped ESM-2 models on the per-residue test sets, and what int8 costs. Arguments name the models."""

import sys
from dataclasses import replace

import numpy as np
from tools import show

from bioscripts.datasets.catalogue import load_dataset
from bioscripts.evaluate.accessibility import evaluate_accessibility
from bioscripts.evaluate.bootstrap import Figure, figure_columns
from bioscripts.evaluate.classes import evaluate_classes
from bioscripts.evaluate.held_out import HeldOut, apply_model
from bioscripts.evaluate.scored import Scored
from bioscripts.evaluate.structure import evaluate_structure
from bioscripts.features.embeddings import Embeddings
from bioscripts.features.esm.backbones import BACKBONES
from bioscripts.features.esm.embedder import Embedder
from bioscripts.models.model import load_model
from bioscripts.models.names import WITH_EMBEDDINGS
from bioscripts.svm.resources import Resources

MODERN = ("cb513-modern", "ts115", "casp12", "new364")
TABLES = {
    "ss": (evaluate_structure, (*MODERN, "blind"), ("q3", "q8", "ece")),
    "asa": (evaluate_accessibility, ("blind",), ("mae", "r")),
    "disorder": (evaluate_classes, MODERN, ("mcc", "auc", "ece")),
}


class Float32(Embeddings):
    def load(self, backbone: str) -> Embedder:
        return Embedder(BACKBONES[backbone], Resources().thread_count(), is_int8=False)


def figures(held_out: HeldOut) -> dict[str, Figure]:
    evaluate, _, names = TABLES[held_out.settings.task]
    found = evaluate(Scored(held_out, held_out.decode())).figures
    return {name: found[name] for name in names if name in found}


def cost_of_int8(name: str) -> dict:
    """The same SVMs, fed float32 embeddings. Both runs share their resamples, so the interval is of the difference."""
    model, dataset, exact = load_model(name), load_dataset("ts115"), Float32()
    rounded, predictor = apply_model(model, dataset, "ss", Resources()), model.predictor("ss")
    scores = np.vstack([predictor.scores(each, predictor.outputs(each, exact, 1)) for each in dataset.proteins])
    ours, theirs = figures(rounded), figures(replace(rounded, scores=scores))
    same = 100 * float((rounded.decode()["ss3"] == replace(rounded, scores=scores).decode()["ss3"]).mean())
    return {"model": name, **figure_columns({key: ours[key] - theirs[key] for key in ("q3", "q8")}), "same ss3": same}


def main() -> None:
    names = sys.argv[1:] or WITH_EMBEDDINGS
    for task, (_, datasets, _) in TABLES.items():
        rows = [
            {
                "dataset": dataset.name,
                "model": name,
                **figure_columns(figures(apply_model(load_model(name, [task]), dataset, task, Resources()))),
            }
            for dataset in map(load_dataset, datasets)
            for name in names
        ]
        show(task, rows)
    show("int8 less float32, on ts115", list(map(cost_of_int8, names)))


if __name__ == "__main__":
    main()
