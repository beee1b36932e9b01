"""Fold and location. Arguments name the parts to run: folds, labels, relatives, layers, shipped, chains, location."""

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from tools import related_pairs, show

from bioscripts.datasets.catalogue import load_dataset
from bioscripts.datasets.dataset import Dataset
from bioscripts.evaluate.bootstrap import figure_columns
from bioscripts.evaluate.classes import evaluate_classes
from bioscripts.evaluate.experiment import Experiment, encode
from bioscripts.evaluate.held_out import HeldOut, apply_model
from bioscripts.evaluate.scored import Scored
from bioscripts.evaluate.setup import set_up
from bioscripts.features.embeddings import Embeddings
from bioscripts.features.esm.backbones import BACKBONES
from bioscripts.io.cache import digest
from bioscripts.io.relatives import families
from bioscripts.models.model import Model, load_model
from bioscripts.models.names import WITH_EMBEDDINGS
from bioscripts.protein import UNKNOWN_FOLD, Protein
from bioscripts.svm.resources import Resources
from bioscripts.tasks.folds import assign_folds

RESOURCES, SAMPLE, LOCATION_SAMPLE = Resources(), 200, 900


def experiment(dataset: Dataset, task: str = "fold", **options: Any) -> Experiment:
    return encode(*set_up(dataset, task, **options), RESOURCES)


def rows_of(name: str, held_out: HeldOut, wanted: Sequence[str] = ("accuracy",)) -> list[dict]:
    evaluation = evaluate_classes(Scored(held_out, held_out.decode()))
    parts = {"all": evaluation.figures, **evaluation.subsets}
    return [
        {"run": name, "proteins": part, **figure_columns({key: each[key] for key in wanted if key in each})}
        for part, each in parts.items()
    ]


def tested(training: str, test: str, task: str = "fold", **options: Any) -> list[dict]:
    model = Model("", experiment(load_dataset(training), task, **options).train(RESOURCES))
    return rows_of(f"{test}, {next(iter(options), 'default')}", apply_model(model, load_dataset(test), task, RESOURCES))


def folds() -> None:
    rows = tested("dd-train", "dd-test", classic=True) + tested("dd-train", "dd-test")
    rows += rows_of("edd", experiment(load_dataset("edd")).cross_validate(None, RESOURCES))
    show("Each benchmark's own training part", rows + tested("tape-train", "tape-test"))


def labels() -> None:
    """How many of dd-test's sequences SCOP40 puts in another fold, and the accuracy on the others. Needs mmseqs."""
    dataset, domains = load_dataset("dd-test"), load_dataset("scop40").proteins
    fold_of = {each.id: each.traits["fold"] for each in [*dataset.proteins, *domains]}
    pairs = related_pairs(dataset.proteins, domains, identity=0.9, coverage=0.8)
    matched, agreed = {name for name, _ in pairs}, {name for name, twin in pairs if fold_of[name] == fold_of[twin]}
    print(f"{len(matched)} match a SCOP40 domain, and {len(matched - agreed)} of those are in another fold.\n")
    others = [each.id for each in dataset.proteins if each.id not in matched - agreed]
    dataset, rows = replace(dataset, subsets={"fold": {"not contradicted": others}}), []
    for classic in (True, False):
        model = Model("", experiment(load_dataset("dd-train"), classic=classic).train(RESOURCES))
        rows += rows_of(f"classic: {classic}", apply_model(model, dataset, "fold", RESOURCES))[1:2]
    show("dd-test", rows)


def relatives() -> None:
    """How many of the pairs that MMseqs2 relates end in one group of ours. Needs mmseqs."""
    domains = load_dataset("scop40").proteins
    started = time.process_time()
    heads = dict(zip((each.id for each in domains), families([each.sequence for each in domains]), strict=True))
    seconds, pairs = time.process_time() - started, related_pairs(domains, domains, 0.25)
    together = [heads[first] == heads[second] for first, second in pairs if first < second]
    largest = max(Counter(heads.values()).values())
    show(
        "scop40",
        [{"pairs": len(together), "together": 100 * float(np.mean(together)), "largest": largest, "seconds": seconds}],
    )


def layers() -> None:
    rows = []
    for backbone in ("esm2-35m", "esm2-150m"):
        for coding in [*(f"{backbone}:{tap}/3" for tap in BACKBONES[backbone].taps), backbone, f"{backbone}/3"]:
            rows += rows_of(
                coding, experiment(load_dataset("dd-train"), codings=[coding]).cross_validate(None, RESOURCES)
            )
    show("10-fold cross-validation on dd-train", rows)


def shipped() -> None:
    """The shipped recipe, with whole families and then whole superfamilies held out."""
    dataset, superfamilies, rows = load_dataset("scop40-open"), defaultdict(set), []
    domains = load_dataset("scop40").proteins
    for domain in domains:
        superfamilies[domain.traits["fold"]].add(domain.traits["superfamily"])
    several = {domain.id for domain in domains if len(superfamilies[domain.traits["fold"]]) > 1}
    by_superfamily = {
        "folds with several": sorted(several),
        "other folds": [each.id for each in domains if each.id not in several],
    }
    for split, subsets in (("family", dataset.subsets["fold"]), ("superfamily", by_superfamily)):
        held_out = experiment(replace(dataset, subsets={"fold": subsets}), split=split).cross_validate(5, RESOURCES)
        rows += rows_of(split, held_out, ("top1", "top5", "named", "named_right", "unknown_right"))[1:]
    show("Held out", rows)


def chains() -> None:
    """What the recipe says of inputs that are no single domain. A call is right if the chain holds that fold."""
    dataset, random = load_dataset("scop40-open"), np.random.default_rng(1)
    is_held = assign_folds([replace(each, kin=str(each.traits["family"])) for each in dataset.proteins], 5, 0) == 0
    training = [each for each, held in zip(dataset.proteins, is_held, strict=True) if not held]
    model = Model("", experiment(replace(dataset, proteins=training)).train(RESOURCES))
    trained = {each.id for each in training}
    held = [each for each in load_dataset("scop40").proteins if each.id not in trained]

    def joined(count: int) -> list[tuple[str, set]]:
        draws = ([held[at] for at in random.choice(len(held), count)] for _ in range(SAMPLE))
        return [("".join(each.sequence for each in draw), {each.traits["fold"] for each in draw}) for draw in draws]

    long = [each.sequence for each in load_dataset("deeploc-test").proteins if 800 < len(each) < 1500][: SAMPLE // 2]
    groups = {
        **{f"{count} held-out domains joined": joined(count) for count in (1, 2, 4)},
        "shuffled domains": [("".join(random.permutation(list(sequence))), set()) for sequence, _ in joined(1)],
        "real chains of 800 to 1,500 residues, folds not known": [(sequence, set()) for sequence in long],
    }
    rows, embeddings = [], Embeddings(RESOURCES.thread_count(), is_kept=True)
    for name, group in groups.items():
        results = [model.predict(Protein("", sequence), embeddings)[1] for sequence, _ in group]
        calls, chances = (np.concatenate([each[key] for each in results]) for key in ("fold", "p_fold"))
        is_wrong = (calls != UNKNOWN_FOLD) & [call not in true for call, (_, true) in zip(calls, group, strict=True)]
        shares = {
            "named": calls != UNKNOWN_FOLD,
            "not known to be right": is_wrong,
            "the same at 0.9 or more": is_wrong & (chances >= 0.9),
        }
        rows.append({"input": name, **{key: 100 * float(each.mean()) for key, each in shares.items()}})
    show("Percent of each kind of input", rows)


def location() -> None:
    """The larger backbones take an hour on the whole set, so they get a fixed random sample of it."""
    rows, whole = tested("deeploc-train", "deeploc-test", "location", classic=True), load_dataset("deeploc-test")
    sample = replace(whole, proteins=sorted(whole.proteins, key=lambda each: digest(each.sequence))[:LOCATION_SAMPLE])
    for name, dataset in [("fast", whole), *((name, sample) for name in WITH_EMBEDDINGS)]:
        held_out = apply_model(load_model(name, ["location"]), dataset, "location", RESOURCES)
        rows += rows_of(f"{name}, on {len(dataset.proteins)}", held_out, ("accuracy", "ece"))
    show("deeploc-test", rows)


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (folds, labels, relatives, layers, shipped, chains, location)}
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
