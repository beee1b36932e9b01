"""Snakemake runs from another folder, with spaces in its paths."""

import json
import re
import subprocess
import sys
import zipfile

import pytest
import yaml
from support import EXAMPLE, QUERY_PSSM, REPOSITORY, UBIQUITIN, helix_pdb, random_sequences, rows_of, write

from bioscripts.cli.config import Plan
from bioscripts.errors import InputError
from bioscripts.io.programs import run_program


def snakemake(folder, config, *options):
    folder.mkdir(exist_ok=True)
    write(folder / "mine.yaml", yaml.safe_dump(config))
    command = [sys.executable, "-m", "bioscripts", "run", "--cores", "2", *options]
    done = subprocess.run(
        [*command, "--configfile", "mine.yaml"], cwd=folder, capture_output=True, text=True, check=False
    )
    return done.returncode, done.stdout + done.stderr


def rules_run(log):
    return set(re.findall(r"^(?:local)?rule (\w+):", log, re.MULTILINE)) - {"all"}


@pytest.fixture(scope="module")
def finished(small_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "my run"
    fasta = write(folder.with_name("my proteins; echo.fa"), f">ubiquitin\n{UBIQUITIN}\n>empty\n")
    config = {
        "datasets": [str(small_folder)],
        "results": "my results",
        "predict": {"inputs": [str(fasta), str(QUERY_PSSM)], "shards": 3, "formats": ["ss2", "json"]},
    }
    status, log = snakemake(folder, config)
    assert status == 0, log
    return folder, config, log


def test_trains_cross_validates_and_predicts(finished):
    folder, _, log = finished
    proteins = rows_of((folder / "my results/predictions/proteins.tsv").read_text())
    assert [(row["id"], row["model"]) for row in proteins] == [
        ("ubiquitin", "sequence"),
        (QUERY_PSSM.stem, "model.npz"),
    ]
    assert "skipped:" in log
    assert all(metric in (folder / "my results/summary.md").read_text() for metric in ("| q3 |", "| mae |"))


@pytest.mark.parametrize("task", ["ss", "asa"])
def test_a_fresh_run_of_the_command_gives_the_same_tables(finished, cabins, small_folder, tmp_path, task):
    cabins("cv", "--dataset", small_folder, "--task", task, "--threads", "1", "-o", tmp_path)
    for path in tmp_path.iterdir():
        assert path.read_text() == (finished[0] / "my results/small_set/default" / task / path.name).read_text()


def test_a_second_run_does_nothing_and_a_new_decoder_retrains_nothing(finished):
    folder, config, _ = finished
    assert "Nothing to be done" in snakemake(folder, config)[1]
    changed = {**config, "asa": {"decoder": "pattern"}}
    assert rules_run(snakemake(folder, {**config, "asa": {"C": 2}}, "--dry-run")[1]) >= {"train", "cross_validate"}
    assert rules_run(snakemake(folder, changed)[1]) == {
        "decode",
        "evaluate",
        "summarise",
        "write_report",
        "assemble_model",
        "predict",
        "merge",
    }
    metrics = json.loads((folder / "my results/small_set/default/asa/metrics.json").read_text())
    assert metrics["settings"]["decoder"] == "pattern"
    assert snakemake(folder, config)[0] == 0


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("config.yaml", "predict"),
        ("workflow/benchmarks.yaml", "fetch"),
        ("workflow/benchmarks-folds.yaml", "test"),
        ("workflow/shipped.yaml", "join_parts"),
    ],
)
def test_the_shipped_configs_plan_a_run(tmp_path, name, rule):
    status, log = snakemake(tmp_path, yaml.safe_load((REPOSITORY / name).read_text()), "--dry-run")
    assert status == 0
    assert rule in rules_run(log)
    assert ("predict" in rules_run(log)) == (rule == "predict")


def test_a_mistyped_key_gets_one_line(tmp_path):
    status, log = snakemake(tmp_path, {"asa": {"decodr": "pattern"}})
    assert status == 2
    (line,) = (line for line in log.splitlines() if not line.startswith("Config file"))  # Snakemake's own remark
    assert re.fullmatch(r"error: \S*mine\.yaml: unknown setting 'asa\.decodr'\. Did you mean 'decoder'\?", line)


def plan_of(tmp_path, text):
    config = yaml.safe_load((REPOSITORY / "config.yaml").read_text())
    for key, value in yaml.safe_load(text).items():
        config[key] = {**config[key], **value} if isinstance(value, dict) else value
    return Plan(config, [write(tmp_path / "mine.yaml", text)], REPOSITORY)


def test_values_are_read_as_they_were_meant(tmp_path):
    plan = plan_of(tmp_path, "datasets: CB513\ntasks: SS, asa\nss: {gamma: 1e-2, window: '15'}\nasa:\n")
    config = plan.config
    assert (config["datasets"], plan.tasks) == (["CB513"], ["ss", "asa"])
    assert (config["ss"]["gamma"], config["ss"]["window"], config["asa"]["decoder"]) == (0.01, 15, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ss: {window: 12}", "ss.window: must be an odd number"),
        ("ss: {c: 2}", "Did you mean 'C'"),
        ("folds: many", "folds: 'many' is not of type"),
        ("datasets: [cb531]", "datasets: cb531 is neither a folder nor one of"),
        ("predict: {inputs: [nowhere.fa]}", "predict.inputs: nowhere.fa does not exist"),
    ],
)
def test_bad_values_name_the_file(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"mine\.yaml: .*{message}"):
        plan_of(tmp_path, text)


def test_tuning_and_a_worked_example(finished, cabins, small_folder, tmp_path):
    folder, config, _ = finished
    tuned, iris = "my results/small_set/default/asa/tuned/metrics.json", "my results/examples/iris/table.md"
    status, log = snakemake(
        folder, {**config, "tune": {"search": "grid", "C": [1], "gamma": [0.05, 40], "jobs": 3}}, tuned, iris
    )
    assert (status, rules_run(log)) == (0, {"explore", "tune", "worked_example"})
    assert json.loads((folder / tuned).read_text())["best"] == {"C": 1, "gamma": 0.05}
    cabins("tune", "--dataset", small_folder, "--task", "asa", "--costs", "1", "--gammas", "0.05,40", "-o", tmp_path)
    for name in ("search.tsv", "metrics.json"):
        assert (tmp_path / name).read_text() == (folder / tuned).with_name(name).read_text()
    assert "61.67" in (folder / iris).read_text()
    assert re.search(r"worked_example +3", snakemake(folder, config, "examples", "--dry-run")[1])


def test_shards_merge_to_the_result_of_one_process(finished, cabins, tmp_path):
    folder, config, _ = finished
    models = [folder / "my results/small_set/default/model.npz", "profile", "sequence"]
    cabins(
        "predict",
        *config["predict"]["inputs"],
        *(f"--model={model}" for model in models),
        "--format=ss2,json",
        "-o",
        tmp_path,
    )
    written = list(tmp_path.iterdir())
    assert len(written) == 5
    for path in written:
        assert path.read_text() == (folder / "my results/predictions" / path.name).read_text()


def test_the_workflow_is_clean_and_has_snakemakes_own_report(finished):
    folder, config, _ = finished
    assert snakemake(folder, config, "--lint")[0] == 0
    assert snakemake(folder, config, "--report", "all.zip")[0] == 0
    assert any(name.endswith("summary.md") for name in zipfile.ZipFile(folder / "all.zip").namelist())


@pytest.mark.program("mkdssp")
@pytest.mark.program("psiblast")
def test_one_config_goes_from_structures_to_a_report_and_searched_predictions(tmp_path):
    (tmp_path / "my pdbs").mkdir()
    for number, sequence in enumerate(random_sequences(8, 20, 30)):
        write(tmp_path / f"my pdbs/{number}.pdb", helix_pdb(sequence))
    run_program("makeblastdb", "-dbtype", "prot", "-in", EXAMPLE / "queries/queries.fasta", "-out", tmp_path / "db")
    predict = {"inputs": [str(EXAMPLE / "queries/queries.fasta")], "models": ["profile"], "db": "db"}
    config = {"datasets": ["my pdbs"], "db": "db", "tasks": ["asa"], "folds": 2, "train": False, "predict": predict}
    status, log = snakemake(tmp_path, config)
    assert status == 0, log
    assert rules_run(log) >= {"build_dataset", "search_dataset", "search", "write_report"}
    assert "related chains kept together" in (tmp_path / "results/report.html").read_text()
    assert {row["model"] for row in rows_of((tmp_path / "results/predictions/proteins.tsv").read_text())} == {"profile"}
