"""A model is one predictor for each of its tasks. Its file holds arrays and JSON; see docs/formats.md."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import CabinsError
from ..features.codings import Coding
from ..features.embeddings import Embeddings
from ..features.esm.backbones import BACKBONES
from ..io.archive import open_archive, write_archive
from ..protein import Profile, Protein
from ..tasks.kinds import task_of
from .names import LENDERS, SHIPPED, SHIPPED_FOLDER, WITH_EMBEDDINGS
from .storage import AnyPredictor, pack, unpack

__all__ = ["Columns", "Model", "load_model", "save_model"]

FORMAT_VERSION = 2

Columns = dict[str, np.ndarray]


class _Blank(Embeddings):
    """Embeddings of the right shape, with no download: for trying a model out."""

    def _embed(self, backbone: str, sequence: str) -> np.ndarray:
        return np.zeros((len(sequence), len(BACKBONES[backbone].taps) * BACKBONES[backbone].width), np.float16)


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    predictors: dict[str, AnyPredictor]
    stamp: str = ""  # changes when its files do

    def predictor(self, task: str) -> AnyPredictor:
        if task not in self.predictors:
            hint = f" For that, use {', '.join(WITH_EMBEDDINGS)}." if task == "disorder" else ""
            raise CabinsError(f"The model {self.name} predicts {' and '.join(self.predictors)}, not {task}.{hint}")
        return self.predictors[task]

    def objection(self, protein: Protein) -> str | None:
        objections = (predictor.settings.encoding.objection(protein) for predictor in self.predictors.values())
        return next(filter(None, objections), None)

    def backbones(self) -> list[str]:
        """The largest first, so that its download is the first to be announced."""
        sources = {
            source
            for each in self.predictors.values()
            for source in [Coding.named(name).source for name in each.settings.codings]
            or [each.settings.encoding.source]
        }
        return [name for name in reversed(BACKBONES) if name in sources]

    def with_decoder(self, decoder: str | None) -> "Model":
        changed = {
            task: replace(p, settings=p.settings.changed(decoder=decoder)) for task, p in self.predictors.items()
        }
        return replace(self, predictors=changed)

    def predict(self, protein: Protein, embeddings: Embeddings, threads: int = 1) -> tuple[Columns, Columns]:
        """Columns of ``residues.tsv``, and those of ``proteins.tsv``."""
        levels: tuple[Columns, Columns] = {}, {}
        outputs: dict[object, np.ndarray] = {}
        for predictor in self.predictors.values():
            if predictor.stages not in outputs:
                outputs[predictor.stages] = predictor.outputs(protein, embeddings, threads)
            scores = predictor.scores(protein, outputs[predictor.stages])
            if not np.isfinite(scores).all():
                raise ValueError("scores that are not finite")
            levels[predictor.settings.per_protein].update(
                task_of(predictor.settings).decode(scores, predictor.codes(protein))
            )
        return levels

    def trial(self) -> tuple[Columns, Columns]:
        """A prediction for one made-up residue, which shows the columns and that the arrays fit together."""
        levels: tuple[Columns, Columns] = {}, {}
        for task, predictor in self.predictors.items():
            profile = Profile(
                predictor.settings.encoding.profile_kind or "", np.zeros((1, 20)), np.zeros(1), np.zeros(1)
            )
            for level, columns in zip(
                levels, Model("", {task: predictor}).predict(Protein("", "A", profile), _Blank()), strict=True
            ):
                level.update(columns)
        return levels


def save_model(model: Model, path: Path) -> None:
    tasks, arrays = pack(model.predictors)
    write_archive(path, "model", FORMAT_VERSION, {"tasks": tasks}, arrays)


def _read(path: Path, name: str) -> Model:
    with open_archive(path, "model", FORMAT_VERSION) as (description, arrays):
        status = path.stat()
        model = Model(
            name, unpack(description["tasks"], arrays), f"{path.resolve()} {status.st_size} {status.st_mtime_ns}"
        )
        if not any(model.trial()):  # damage must fail now, not give nonsense later
            raise ValueError("no tasks")
    return model


def load_model(name_or_path: str | Path, tasks: Sequence[str] = ()) -> Model:
    """With `tasks`, only those. A shipped model's name wins over a file of the same name, which ``./name`` reaches."""
    if isinstance(name_or_path, str) and (name := name_or_path.lower()) in SHIPPED:
        model = _read(SHIPPED_FOLDER / f"{name}.npz", name)
        for task in tasks or (LENDERS if name in WITH_EMBEDDINGS else ()):
            if task in LENDERS and task not in model.predictors:
                model.predictors[task] = _read(SHIPPED_FOLDER / f"{LENDERS[task]}.npz", name).predictor(task)
    elif Path(name_or_path).is_file():
        model = _read(Path(name_or_path), Path(name_or_path).name)
    else:
        raise CabinsError(f"{name_or_path} is neither a model file nor one of: {', '.join(SHIPPED)}.")
    return replace(model, predictors={task: model.predictor(task) for task in tasks}) if tasks else model
