"""Kills, full disks, bad records and inputs past the limits."""

import gzip
import resource
import signal
import subprocess
import sys
import time

import pytest
from support import fasta_of, random_sequences, rows_of, write

from bioscripts.cli.predict import JOURNAL
from bioscripts.models.results import Journal

PREDICT = [sys.executable, "-m", "bioscripts", "predict", "--model=sequence", "--threads=1"]


def limited(limits, *arguments):
    def set_limits():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        for kind, most in limits.items():
            resource.setrlimit(kind, (most, most))

    return subprocess.run([*PREDICT, *arguments], preexec_fn=set_limits, capture_output=True, text=True, check=False)


def visible(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def test_a_killed_run_leaves_earlier_results_whole_and_resumes(cabins, tmp_path):
    out, fasta = tmp_path / "out", write(tmp_path / "a.fa", fasta_of(random_sequences(700, 200, 400)))
    cabins("predict", write(tmp_path / "b.fa", "MKV"), "--model=sequence", "-o", out)
    earlier = visible(out)
    with subprocess.Popen([*PREDICT, fasta, "-o", out]) as process:
        while not any(path.stat().st_size for path in out.glob(".*/residues.tsv.part")):
            assert process.poll() is None
            time.sleep(0.02)
        time.sleep(1.3)
        process.kill()
    assert visible(out) == earlier
    status, _, (message,) = cabins("predict", fasta, "--model=sequence", "-o", out)
    assert (status, message.startswith("Resuming")) == (0, True)
    assert (out / "residues.tsv").read_text() == cabins("predict", fasta, "--model=sequence")[1]
    assert sorted(path.name for path in out.iterdir()) == ["proteins.tsv", "residues.tsv"]


def test_a_full_disk_gives_one_line_and_the_rerun_finishes(cabins, tmp_path):
    out, fasta = tmp_path / "out", write(tmp_path / "a.fa", fasta_of(random_sequences(100, 100, 200)))
    done = limited({resource.RLIMIT_FSIZE: 200_000}, fasta, "-o", out)
    assert (done.returncode, done.stderr.count("\n"), visible(out)) == (2, 1, {})
    assert cabins("predict", fasta, "--model=sequence", "-o", out)[0] == 0
    assert len(rows_of((out / "proteins.tsv").read_text())) == 100


def test_two_runs_cannot_write_to_one_folder(cabins, tmp_path):
    with Journal(tmp_path / JOURNAL):
        status, _, (error,) = cabins("predict", write(tmp_path / "a.fa", "MKV"), "--model=sequence", "-o", tmp_path)
    assert (status, "Another run" in error) == (2, True)


def test_one_bad_record_in_ten_thousand(cabins, tmp_path):
    sequences = random_sequences(10_000, 3, 6)
    sequences[5000] = "MK$V"
    fasta = write(tmp_path / "a.fa", fasta_of(sequences))
    status, _, (error,) = cabins("predict", fasta, "--model=sequence", "--tasks=asa", "--threads=1", "-o", tmp_path)
    assert (status, len(rows_of((tmp_path / "proteins.tsv").read_text()))) == (1, 9999)
    assert "line 10002: p5000 has '$'" in error


def test_a_truncated_archive_gives_none_of_its_records(cabins, tmp_path):
    (tmp_path / "a.fa.gz").write_bytes(gzip.compress(fasta_of(random_sequences(500, 200, 200)).encode())[:-2000])
    assert cabins("predict", tmp_path / "a.fa.gz", "--model=sequence")[:2] == (2, "")


@pytest.mark.parametrize(
    ("name", "start", "repeated"),
    [
        ("line.fa.gz", b">a\n", b"M"),
        ("record.fa.gz", b">a\n", b"MKVLW\n"),
        ("blank.fa.gz", b">a\nMKV\n", b"\n"),
        ("deep.a3m.gz", b"", b">a\nMKVL\n"),
        ("deep.sto.gz", b"# STOCKHOLM 1.0\n", b"a " + b"MKVL" * 1000 + b"\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_past_a_limit_the_refusal_takes_little_memory_and_time(tmp_path, name, start, repeated):
    """Each file unpacks to 4 GB."""
    (tmp_path / name).write_bytes(gzip.compress(start) + gzip.compress(repeated * (2**22 // len(repeated))) * 1000)
    done = limited({resource.RLIMIT_DATA: 2**30, resource.RLIMIT_CPU: 30}, tmp_path / name)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "limit" in done.stderr or "empty lines" in done.stderr


def test_a_users_own_table_is_not_overwritten_but_our_results_are(cabins, tmp_path):
    predict = ["predict", write(tmp_path / "sequences.fasta", "MKV"), "--model=sequence", "-o", tmp_path]
    assert cabins(*predict)[0] == cabins(*predict)[0] == 0
    write(tmp_path / "proteins.tsv", "id\tlength\tmodel\tmy_label\nsequences\t3\tsequence\tyes\n")
    assert "would be overwritten" in cabins(*predict)[2][0]
