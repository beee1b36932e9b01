"""Predictors as arrays and JSON; docs/formats.md has the layout. Format 1 is format 2 without its optional parts."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, TypeAlias

import numpy as np

from ..svm.kernels import Kernel, KernelMachine, Matrix, Projection, dense, single
from ..tasks.panel import Linear, Panel, ProteinPredictor, Radial
from ..tasks.predictor import Predictor, SecondStage, Stages
from ..tasks.settings import Settings

__all__ = ["AnyPredictor", "pack", "unpack"]

AnyPredictor: TypeAlias = Predictor | ProteinPredictor
Arrays = Mapping[str, np.ndarray]

SPARSE_PARTS = ("data", "indices", "indptr")


def _pack_machine(prefix: str, machine: KernelMachine | Radial | Linear) -> dict[str, np.ndarray]:
    if isinstance(machine, Radial):
        return {f"{prefix}.length_weight": np.array(machine.length_weight), **_pack_machine(prefix, machine.machine)}
    if isinstance(machine, Linear):
        arrays = {**vars(machine), "weights": machine.weights.astype(np.float16)}
        return {f"{prefix}.{name}": values for name, values in arrays.items()}
    arrays = {"gamma": np.array(machine.kernel.gamma), "coef": dense(machine.coef), "intercept": machine.intercept}
    if isinstance(machine.centres, np.ndarray):
        arrays["centres"] = machine.centres
    else:
        arrays |= {name: np.asarray(getattr(machine.centres, name)) for name in (*SPARSE_PARTS, "shape")}
    if machine.projection:
        arrays |= {"origin": machine.projection.origin, "projection": machine.projection.matrix.astype(np.float16)}
    return {f"{prefix}.{name}": values for name, values in arrays.items()}


def _centres(prefix: str, arrays: Arrays) -> Matrix:
    if f"{prefix}.centres" in arrays:
        return arrays[f"{prefix}.centres"]
    from scipy import sparse

    centres = sparse.csr_array(tuple(arrays[f"{prefix}.{name}"] for name in SPARSE_PARTS), arrays[f"{prefix}.shape"])
    centres.check_format()  # SciPy trusts the indices
    return centres


def _halves(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise ValueError("weights that are not finite")
    return single(values)


def _machine(prefix: str, arrays: Arrays) -> KernelMachine:
    gamma, coef, intercept = (arrays[f"{prefix}.{name}"] for name in ("gamma", "coef", "intercept"))
    projection = None
    if f"{prefix}.projection" in arrays:
        projection = Projection(arrays[f"{prefix}.origin"], _halves(arrays[f"{prefix}.projection"]))
    return KernelMachine(Kernel("rbf", float(gamma)), _centres(prefix, arrays), coef, intercept, projection=projection)


def _coding_machine(prefix: str, arrays: Arrays) -> Radial | Linear:
    if f"{prefix}.weights" not in arrays:
        return Radial(float(arrays[f"{prefix}.length_weight"]), _machine(prefix, arrays))
    origin, spread, weights, intercept = (
        arrays[f"{prefix}.{name}"] for name in ("origin", "spread", "weights", "intercept")
    )
    return Linear(origin, spread, _halves(weights), intercept)


def _first_names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}.first{index or ''}" for index in range(count)]


def pack(predictors: Mapping[str, AnyPredictor]) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Stages that several tasks share are stored once, under the first of them."""
    tasks, arrays = {}, {}
    owners: dict[Stages, str] = {}
    for task, predictor in predictors.items():
        stored: dict[str, Any] = {"settings": asdict(predictor.settings), "trained_on": predictor.trained_on}
        tasks[task], arrays[f"{task}.readout"] = stored, predictor.readout
        if isinstance(predictor, ProteinPredictor):
            panel, stored["jury"] = predictor.stages, predictor.stages.jury
            arrays |= {f"{task}.combiner": panel.combiner, f"{task}.lengths": panel.lengths}
            for index, machine in enumerate(panel.machines.values()):
                arrays |= _pack_machine(f"{task}.coding{index}", machine)
            if predictor.structure:
                stored["structure"], more = pack({f"{task}.structure": predictor.structure})
                arrays |= more
            continue
        stages, columns = predictor.stages, predictor.columns
        owner = owners.setdefault(stages, task)
        stored |= {"stages": owner, "machines": len(stages.first), "columns": [columns.start, columns.stop]}
        for name, first in zip(_first_names(owner, len(stages.first)), stages.first, strict=True):
            arrays |= _pack_machine(name, first)
        if second := stages.second:
            arrays |= {f"{owner}.second.weights": second.weights, **_pack_machine(f"{owner}.second", second.machine)}
    return tasks, arrays


def unpack(tasks: Mapping[str, Any], arrays: Arrays) -> dict[str, AnyPredictor]:
    predictors: dict[str, AnyPredictor] = {}
    shared: dict[str, Stages] = {}
    for task, stored in tasks.items():
        settings, readout = Settings.from_json(stored["settings"]), arrays[f"{task}.readout"]
        if settings.per_protein:
            machines = {name: _coding_machine(f"{task}.coding{at}", arrays) for at, name in enumerate(settings.codings)}
            panel = Panel(
                settings, machines, tuple(stored["jury"]), arrays[f"{task}.combiner"], arrays[f"{task}.lengths"]
            )
            structure = unpack(stored.get("structure", {}), arrays).get(f"{task}.structure")
            assert not isinstance(structure, ProteinPredictor)
            predictors[task] = ProteinPredictor(settings, panel, structure, readout, stored["trained_on"])
            continue
        if (owner := stored.get("stages", task)) not in shared:
            first, second = (
                tuple(_machine(name, arrays) for name in _first_names(owner, stored.get("machines", 1))),
                None,
            )
            if settings.second_stage:
                second = SecondStage(arrays[f"{owner}.second.weights"], _machine(f"{owner}.second", arrays))
            shared[owner] = Stages(first, second)
        columns = slice(*stored.get("columns", [None]))
        predictors[task] = Predictor(settings, shared[owner], columns, readout, stored["trained_on"])
    return predictors
