"""A model is one predictor for each of its tasks. Its file holds arrays and JSON; see docs/formats.md."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import CabinsError
from ..io.archive import open_archive, write_archive
from ..protein import Profile, Protein
from ..svm.kernels import Kernel, KernelMachine, dense
from ..tasks.predictor import Predictor, SecondStage
from ..tasks.settings import Settings

__all__ = ["SHIPPED", "SHIPPED_FOLDER", "Model", "load_model", "save_model"]

FORMAT_VERSION = 1
SHIPPED = ("profile", "sequence")
SHIPPED_FOLDER = Path(__file__).parent / "shipped"


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    predictors: dict[str, Predictor]

    def predictor(self, task: str) -> Predictor:
        if task not in self.predictors:
            raise CabinsError(f"The model {self.name} predicts {' and '.join(self.predictors)}, not {task}.")
        return self.predictors[task]

    def objection(self, protein: Protein) -> str | None:
        objections = (predictor.settings.encoding.objection(protein) for predictor in self.predictors.values())
        return next(filter(None, objections), None)

    def with_decoder(self, decoder: str | None) -> "Model":
        changed = {
            task: replace(p, settings=p.settings.changed(decoder=decoder)) for task, p in self.predictors.items()
        }
        return replace(self, predictors=changed)


def _machine_arrays(prefix: str, machine: KernelMachine) -> dict[str, np.ndarray]:
    return {
        f"{prefix}.gamma": np.array(machine.kernel.gamma),
        f"{prefix}.centres": machine.centres,
        f"{prefix}.coef": dense(machine.coef),
        f"{prefix}.intercept": machine.intercept,
    }


def _machine(prefix: str, arrays: Mapping[str, np.ndarray]) -> KernelMachine:
    gamma, centres, coef, intercept = (arrays[f"{prefix}.{name}"] for name in ("gamma", "centres", "coef", "intercept"))
    return KernelMachine(Kernel("rbf", float(gamma)), centres, coef, intercept)


def save_model(model: Model, path: Path) -> None:
    arrays: dict[str, np.ndarray] = {}
    tasks = {}
    for task, predictor in model.predictors.items():
        tasks[task] = {"settings": asdict(predictor.settings), "trained_on": predictor.trained_on}
        arrays |= {f"{task}.readout": predictor.readout, **_machine_arrays(f"{task}.first", predictor.first)}
        if second := predictor.second:
            arrays |= {f"{task}.second.weights": second.weights, **_machine_arrays(f"{task}.second", second.machine)}
    write_archive(path, "model", FORMAT_VERSION, {"tasks": tasks}, arrays)


def load_model(name_or_path: str | Path) -> Model:
    """A shipped model's name wins over a file of the same name, which ``./name`` reaches."""
    is_shipped = isinstance(name_or_path, str) and name_or_path.lower() in SHIPPED
    path = SHIPPED_FOLDER / f"{str(name_or_path).lower()}.npz" if is_shipped else Path(name_or_path)
    if not path.is_file():
        raise CabinsError(f"{name_or_path} is neither a model file nor one of: {', '.join(SHIPPED)}.")
    predictors = {}
    with open_archive(path, "model", FORMAT_VERSION) as (description, arrays):
        for task, stored in description["tasks"].items():
            settings, second = Settings.from_json(stored["settings"]), None
            if settings.second_stage:
                second = SecondStage(arrays[f"{task}.second.weights"], _machine(f"{task}.second", arrays))
            first, readout = _machine(f"{task}.first", arrays), arrays[f"{task}.readout"]
            predictors[task] = Predictor(settings, first, second, readout, stored["trained_on"])
            _try_out(predictors[task])
    return Model(path.stem if is_shipped else path.name, predictors)


def _try_out(predictor: Predictor) -> None:
    """Arrays that do not fit together must fail now, not give nonsense later."""
    profile = Profile(predictor.settings.encoding.profile_kind or "", np.zeros((1, 20)), np.zeros(1), np.zeros(1))
    if not np.isfinite(predictor.scores(Protein("trial", "A", profile))).all():
        raise ValueError("weights that are not finite")
