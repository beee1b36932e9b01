import hashlib
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file
from support import UBIQUITIN, fasta_of, metrics_of, random_sequences, rows_of, write

from bioscripts.datasets.folder import write_folder
from bioscripts.errors import InputError
from bioscripts.features.embeddings import Embeddings
from bioscripts.features.esm import graph, weights
from bioscripts.features.esm.backbones import BACKBONES, Backbone
from bioscripts.features.esm.embedder import Embedder, pieces
from bioscripts.features.esm.runtime import open_session, saturates, tokens
from bioscripts.features.pooling import pool
from bioscripts.protein import Protein
from bioscripts.svm.kernels import single

SMALL = BACKBONES["esm2-35m"]
SYNUCLEIN = (
    "MDVFMKGLSKAKEGVVAAAEKTKQGVAEAAGKTKEGVLYVGSKTKEGVVHGVATVAEKTKEQVTNVGG"
    "AVVTGVTAVAQKTVEGAGSIAAATGFVKKDQLGKNEEGAPQEGILEDMPVDPDNEAYEMPSEEGYQDYEPEA"
)


def distance(ours, reference):
    return np.linalg.norm(single(ours) - single(reference)) / np.linalg.norm(single(reference))


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A backbone of two layers with random weights, in a folder that the user names."""
    random, width = np.random.default_rng(0), 40
    shapes = {"embeddings.word_embeddings.weight": (33, width)}
    shapes |= {f"encoder.emb_layer_norm_after.{part}": (width,) for part in ("weight", "bias")}
    matrices = {name: (width, width) for names in graph.READERS.values() for name in names}
    for layer in ("encoder.layer.0.", "encoder.layer.1."):
        shapes[f"{layer}attention.self.rotary_embeddings.inv_freq"] = (1,)
        for name, shape in {**matrices, "LayerNorm": (width,), "attention.LayerNorm": (width,)}.items():
            shapes |= {f"{layer}{name}.weight": shape, f"{layer}{name}.bias": (width,)}
    path = tmp_path / "my weights" / "model.safetensors"
    path.parent.mkdir()
    save_file({f"esm.{name}": random.normal(0, 0.3, shape).astype("f") for name, shape in shapes.items()}, path)
    monkeypatch.setenv("CABINS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CABINS_WEIGHTS", str(path.parent))
    return Backbone("toy", "lab/toy", "0", hashlib.sha256(path.read_bytes()).hexdigest(), 1, width, (1, 2))


def test_conversion_survives_an_interruption_and_runs_once_for_two_callers(toy, monkeypatch):
    real, calls = graph.write_graph, []

    def interrupted_at_first(*arguments):
        calls.append(real(*arguments))
        if len(calls) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(graph, "write_graph", interrupted_at_first)
    with pytest.raises(KeyboardInterrupt):
        weights.converted(toy)
    with ThreadPoolExecutor(2) as callers:
        first, second = callers.map(lambda _: Embedder(toy, 1)("MKVL"), range(2))
    assert len(calls) == 2
    np.testing.assert_array_equal(first, second)
    assert distance(first, Embedder(toy, 1, is_int8=False)("MKVL")) < 0.05


def test_other_weights_are_refused_even_after_a_conversion(toy, tmp_path):
    weights.converted(toy)
    write(tmp_path / "my weights/model.safetensors", "fine-tuned")
    with pytest.raises(InputError, match="not the weights of lab/toy"):
        weights.converted(toy)
    (tmp_path / "my weights/model.safetensors").unlink()
    with pytest.raises(InputError, match=r"has no toy/model\.safetensors"):
        weights.converted(toy)


def test_a_long_chain_is_the_middles_of_its_pieces(toy):
    (sequence,) = random_sequences(1, 2500, 2500)
    embed = Embedder(toy, 1)
    for read, kept in pieces(len(sequence)):
        inner = slice(kept.start - read.start, kept.stop - read.start)
        np.testing.assert_array_equal(embed(sequence)[kept], embed(sequence[read])[inner])


@given(st.integers(1, 100_000) | st.integers(1020, 1025))
def test_pieces_cover_a_chain_once_with_context(length):
    parts = pieces(length)
    assert [kept.start for _, kept in parts] + [length] == [0] + [kept.stop for _, kept in parts]
    assert (len(parts) == 1) == (length <= 1022)
    for read, kept in parts:
        assert read.stop - read.start <= 1022
        assert read.start <= max(0, kept.start - 79)
        assert min(length, kept.stop + 79) <= read.stop <= length


def test_every_finite_half_is_widened_exactly():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    np.testing.assert_array_equal(single(halves[np.isfinite(halves)]), halves[np.isfinite(halves)].astype(np.float32))


def test_pooling():
    assert pool(np.arange(60, dtype=np.float16)[:, None]).ravel().tolist() == [29.5, 14.5, 52, 9.5, 29.5, 49.5]
    assert pool(np.full((1, 1), 7, np.float16)).ravel().tolist() == [7] * 6


def test_offline_the_error_names_the_way_out(tmp_path):
    empty = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "CABINS_CACHE": str(tmp_path), "CABINS_WEIGHTS": ""}
    command = [sys.executable, "-m", "bioscripts", "predict", "-", "-o", tmp_path / "out"]
    done = subprocess.run(command, input=UBIQUITIN, env=os.environ | empty, capture_output=True, text=True, check=False)
    announcement, error = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert "esm2_t30_150M_UR50D (595 MB)" in announcement
    assert "--model sequence" in error
    assert not (tmp_path / "out").exists()


@pytest.mark.esm
def test_agrees_with_transformers():
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    source = {"pretrained_model_name_or_path": SMALL.repository, "revision": SMALL.revision}
    model, tokeniser = (
        transformers.EsmModel.from_pretrained(**source),
        transformers.EsmTokenizer.from_pretrained(**source),
    )
    for sequence in (SYNUCLEIN + "X", "M"):
        with torch.no_grad():
            states = model(**tokeniser(sequence, return_tensors="pt"), output_hidden_states=True)
        inner = [torch.nn.functional.layer_norm(states.hidden_states[tap], [SMALL.width]) for tap in SMALL.taps[:-1]]
        expected = torch.cat([*inner, states.last_hidden_state], dim=2)[0, 1:-1].numpy()
        np.testing.assert_allclose(Embedder(SMALL, 2, is_int8=False)(sequence), expected, atol=1e-3, rtol=1e-3)
        assert distance(Embedder(SMALL, 2)(sequence), expected) < 0.1


@pytest.mark.esm
def test_the_kernel_that_cannot_saturate_gives_the_same():
    folder = weights.converted(SMALL)
    (widened,) = open_session(folder / weights.GRAPH_FILE, 1, widens=True).run(None, {"input": tokens(UBIQUITIN)})
    assert distance(widened[0, 1:-1], Embedder(SMALL, 1)(UBIQUITIN)) < 1e-3
    (total,) = open_session(folder / weights.CHECK_FILE, 1).run(None, {"input": np.ones((1, 64), np.float32)})
    assert saturates(folder / weights.CHECK_FILE) == (total[0, 0] < 40)


@pytest.mark.esm
def test_the_cache_of_embeddings_mends_itself(tmp_path, monkeypatch):
    folder = weights.converted(SMALL).parent
    first = Embeddings(is_kept=True).residues(SMALL.name, "MKWWL")
    for path in (folder / "residues").iterdir():
        if len(np.load(path)) == 5:
            path.write_bytes(path.read_bytes()[:200])
    np.testing.assert_array_equal(Embeddings(is_kept=True).residues(SMALL.name, "MKWWL"), first)
    monkeypatch.setattr(Embeddings, "load", lambda *_: pytest.fail("embedded again"))
    np.testing.assert_array_equal(Embeddings(is_kept=True).residues(SMALL.name, "MKWWL"), first)


@pytest.mark.esm
def test_fasta_gets_every_task_from_one_embedding(cabins, tmp_path, monkeypatch):
    embedded, real = [], Embedder.__call__
    monkeypatch.setattr(Embedder, "__call__", lambda self, sequence: embedded.append(sequence) or real(self, sequence))
    shuffled = "".join(np.random.default_rng(0).permutation(list(UBIQUITIN)))
    sequences = [UBIQUITIN, SYNUCLEIN, shuffled, UBIQUITIN * 15, "M"]
    assert cabins("predict", write(tmp_path / "a.fa", fasta_of(sequences)), "-o", tmp_path) == (0, "", [])
    assert sorted(embedded) == sorted(sequences)
    residues, proteins = (rows_of((tmp_path / f"{name}.tsv").read_text()) for name in ("residues", "proteins"))
    assert list(proteins[0])[:7] == ["id", "length", "model", "fold", "p_fold", "location", "p_location"]
    assert [row["fold"] for row in proteins] == ["d.15", *["unknown"] * 4]
    assert (proteins[0]["fold_class"], proteins[0]["fold_top5"].count(";")) == ("alpha+beta", 4)
    assert "eukaryotes" in proteins[0]["location_note"]
    assert "".join(row["aa"] for row in residues) == "".join(sequences)
    assert "".join(row["ss3"] for row in residues[:76]).startswith("CEEEE")
    assert {row["ss3"] for row in residues[23:33]} == {"H"}
    disorder = [float(row["p_disorder"]) for row in residues]
    assert np.mean(disorder[5:70]) < 0.1
    assert np.mean(disorder[76 + 105 : 76 + 140]) > 0.5  # the acidic tail of alpha-synuclein


@pytest.mark.esm
def test_a_result_depends_on_neither_neighbours_nor_threads_nor_tasks(cabins, tmp_path):
    sequences = [UBIQUITIN, *random_sequences(12, 1, 90)]
    among = cabins("predict", write(tmp_path / "a.fa", fasta_of(sequences)), "--threads", "2", "--format", "json")[1]
    for threads in ("1", "2"):
        alone = cabins(
            "predict", write(tmp_path / "b.fa", fasta_of([UBIQUITIN])), "--threads", threads, "--format=json"
        )[1]
        assert alone.splitlines()[1] in among
    (fold,) = rows_of(cabins("predict", tmp_path / "b.fa", "--model", "sequence", "--tasks", "fold")[1])
    assert f'"fold_top5": "{fold["fold_top5"]}"' in among


@pytest.mark.esm
def test_folds_are_not_computed_for_an_output_that_cannot_show_them(cabins, tmp_path, monkeypatch):
    pooled, real = [], Embeddings.pooled
    monkeypatch.setattr(Embeddings, "pooled", lambda *arguments: pooled.append(arguments[2]) or real(*arguments))
    fasta = write(tmp_path / "a.fa", UBIQUITIN)
    assert cabins("predict", fasta)[::2] == (0, [])
    assert "no place for tasks on whole proteins" in cabins("predict", fasta, "--tasks", "ss,fold")[2][0]
    assert UBIQUITIN not in pooled


@pytest.mark.esm
def test_weights_from_a_folder(cabins, tmp_path, monkeypatch):
    shutil.copy(weights._download(SMALL), tmp_path)
    fasta = write(tmp_path / "a.fa", UBIQUITIN)
    expected = cabins("predict", fasta)[1]
    monkeypatch.setenv("CABINS_CACHE", str(tmp_path / "new cache"))
    monkeypatch.setitem(BACKBONES, SMALL.name, replace(SMALL, revision="not on the hub"))
    assert cabins("predict", fasta, "--weights", tmp_path)[:2] == (0, expected)
    assert not os.environ.get("CABINS_WEIGHTS")


@pytest.mark.esm
def test_training_on_embeddings(cabins, small_folder, tmp_path):
    options = ["--dataset", small_folder, "--features", "esm2-35m"]
    assert cabins("train", *options, "--task", "asa,ss", "-o", tmp_path / "m")[0] == 0
    rows = rows_of(cabins("predict", write(tmp_path / "a.fa", UBIQUITIN), "--model", tmp_path / "m")[1])
    assert [row["ss3"] for row in rows[23:33]].count("H") >= 8
    assert not any(name.startswith("ss.first") for name in np.load(tmp_path / "m"))  # the tasks share their stages


@pytest.mark.parametrize("features", ["sequence", pytest.param("esm2-35m", marks=pytest.mark.esm)])
def test_disorder_is_learned_beside_chains_that_have_only_other_labels(cabins, small, tmp_path, features):
    def with_tail(protein):
        labels = {"disorder": np.repeat(["O", "D"], [len(protein), 16])}
        return Protein(protein.id, protein.sequence + "GSGSPEGSSGEPGSGS", labels=labels)

    write_folder(tmp_path, [*map(with_tail, small.proteins[:10]), *small.proteins[10:14]])
    options = ["--task", "disorder", "--features", features, "--folds", "2", "-o", tmp_path / "out"]
    assert cabins("cv", "--dataset", tmp_path, *options)[0] == 0
    metrics = metrics_of(tmp_path / "out")
    assert (metrics["n_proteins"], metrics["auc"] > 0.85, metrics["mcc"] > 0.5) == (10, True, True)
