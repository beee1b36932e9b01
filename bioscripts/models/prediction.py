"""Predicting proteins with models, as a stream of results."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..errors import CabinsError
from ..features.embeddings import Embeddings
from ..io.cache import digest
from ..io.fasta import OnSkip
from ..io.psiblast import NO_HITS, Database
from ..io.spool import Spool
from ..protein import Protein
from ..svm.progress import counted
from ..svm.resources import Resources, stream_parallel
from .model import Model, load_model
from .results import Journal, Layout, Prediction

__all__ = ["Job", "Request"]

log = logging.getLogger(__name__)

FOR_SEQUENCES = "balanced"


@dataclass(frozen=True)
class Request:
    """What the user asked for. With no `models`, each protein gets the shipped one that suits it."""

    models: Sequence[str | Path] = ()
    tasks: Sequence[str] = ()
    decoder: str | None = None
    db: str | None = None
    threads: int | None = None
    shows_proteins: bool = True  # if not, tasks on whole proteins are left out, unless a model has no others


class Job:
    """Making one loads the models, and drops from `spool` the proteins that none of them takes."""

    def __init__(self, spool: Spool, request: Request, on_skip: OnSkip) -> None:
        self._spool, self._request, self._threads = spool, request, Resources(request.threads).thread_count()
        examples = spool.examples()
        has_bare = any(not protein.profile and protein.note != NO_HITS for protein in examples)
        has_profiles = any(protein.profile for protein in examples) or bool(request.db)
        names = request.models or ["profile"] * has_profiles + [FOR_SEQUENCES] * (has_bare and not request.db)
        self._models = [self._load(name) for name in names]
        self._database = Database(request.db) if request.db and has_bare else None
        if self._database and not self._models[0].objection(Protein("", "A")):
            log.warning("The model %s reads no profile, so the database is not searched.", self._models[0].name)
            self._database = None
        self._fallback = [self._fallback_model()] if request.db else []
        if not all(map(self._model_for, examples)):
            self._drop_refused(on_skip)
        self._embeddings = Embeddings(self._threads, spool.residues())

    def _load(self, name: str | Path) -> Model:
        model = load_model(name, self._request.tasks).with_decoder(self._request.decoder)
        shown = {
            task: each
            for task, each in model.predictors.items()
            if self._request.shows_proteins or not each.settings.per_protein
        }
        if shown and len(shown) < len(model.predictors) and self._request.tasks:
            log.warning("This output has no place for tasks on whole proteins. Add -o, or pass '--format json'.")
        return replace(model, predictors=shown or model.predictors)

    def _fallback_model(self) -> Model:
        """For a protein with no hits. It needs no download that the user did not ask for."""
        return next((model for model in self._models if not model.objection(Protein("", "A"))), None) or self._load(
            "sequence"
        )

    def _model_for(self, protein: Protein) -> Model | None:
        """The first model that takes it."""
        models = self._fallback if protein.note == NO_HITS else self._models
        return next((model for model in models if not model.objection(protein)), None)

    def _objection(self, protein: Protein) -> CabinsError:
        hint = "" if protein.profile else " For that, pass '--model sequence'."
        return CabinsError(f"Model {self._models[0].name}: {self._models[0].objection(protein)}{hint}")

    def _drop_refused(self, on_skip: OnSkip) -> None:
        for protein in self._spool:
            if not self._model_for(protein) and (protein.profile or not self._database):
                on_skip(self._objection(protein))
                self._spool.remove(protein.id)

    def _used(self) -> list[Model]:
        if self._database:
            return [*self._models, *self._fallback]
        return list(dict.fromkeys(filter(None, map(self._model_for, self._spool.examples()))))

    @cached_property
    def layout(self) -> Layout:
        """Of every model, used or not, so that the shards of a proteome agree."""
        trials = [model.trial() for model in [*self._models, *self._fallback]]
        residues, proteins = (
            list(dict.fromkeys(name for trial in trials for name in trial[level])) for level in (0, 1)
        )
        return Layout(residues, proteins + ["note"] * bool(self._fallback))

    def load_weights(self) -> bool:
        """Fetch and convert any that are needed, so that a failure comes before any output. Whether there are any."""
        return bool([self._embeddings.load(name) for model in self._used() for name in model.backbones()])

    def results(self, journal: Journal | None = None) -> Iterator[Prediction]:
        """In the order of the spool."""
        embeddings, request = self._embeddings, self._request
        stamp = [
            [model.stamp for model in self._models],
            request.tasks,
            request.decoder,
            self._database and self._database.key,
        ]
        if journal and (count := journal.begin(digest(ascii(stamp)), self.layout)):
            log.info("Resuming: %s proteins are already done.", f"{count:,}")

        def complete(item: tuple[Protein, Prediction | None]) -> tuple[Protein | None, Prediction]:
            return (None, item[1]) if item[1] else (item[0], self._predict(item[0], embeddings))

        def recorded(done: tuple[Protein | None, Prediction]) -> Prediction:
            if journal and done[0]:
                journal.put(done[0], done[1])
            return done[1]

        items = ((protein, journal.get(protein) if journal else None) for protein in self._spool)
        workers = embeddings.workers if self.load_weights() and not self._database else self._threads
        results = map(recorded, stream_parallel(complete, items, workers, ahead=8))
        return counted(results, lambda result: len(result.protein), self._spool.residues()[0], "residues")

    def _predict(self, protein: Protein, embeddings: Embeddings) -> Prediction:
        protein = self._database.searched(protein) if self._database else protein
        if (model := self._model_for(protein)) is None:
            raise self._objection(protein)
        columns, traits = model.predict(protein, embeddings)
        columns = {
            name: values.astype(np.float32) if values.dtype.kind == "f" else values for name, values in columns.items()
        }
        return Prediction(protein, model.name, columns, {name: values[0].item() for name, values in traits.items()})
