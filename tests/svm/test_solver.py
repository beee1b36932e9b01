import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel
from support import REPOSITORY, noisy_classes

from bioscripts.svm import SVC, resources
from bioscripts.svm.kernels import Kernel
from bioscripts.svm.problems import classification, regression
from bioscripts.svm.resources import Resources, check_interrupt, run_parallel
from bioscripts.svm.solver import SharedKernel


@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(2, 700),
    C=st.sampled_from([0.01, 1.0, 100.0]),
    gamma=st.sampled_from([1e-3, 0.3, 10.0]),
    epsilon=st.sampled_from([None, 0.0, 0.4]),
    memory_mb=st.sampled_from([None, 0.3]),
    has_copies=st.booleans(),
)
def test_solutions_meet_the_kkt_conditions(seed, rows, C, gamma, epsilon, memory_mb, has_copies):
    X, y, score = noisy_classes(rows, features=3, seed=seed)
    X = X.round() if has_copies else X
    everything = np.arange(rows)
    if epsilon is None:
        problem = classification(everything, y == 1, C)
    else:
        problem = regression(everything, score, np.full(rows, C), epsilon)
    (solution,) = SharedKernel(X, Kernel("rbf", gamma), C, Resources(1, memory_mb)).solve([problem])
    beta = np.zeros(rows)
    beta[solution.support] = solution.coef
    residual = problem.target - rbf_kernel(X, gamma=gamma) @ beta - solution.intercept
    assert abs(beta.sum()) < 1e-8 * C * rows
    assert ((problem.lower <= beta) & (beta <= problem.upper)).all()
    assert (residual - np.where(beta < 0, -1, 1) * problem.epsilon)[beta < problem.upper].max(initial=0) < 2e-3
    assert (residual - np.where(beta > 0, 1, -1) * problem.epsilon)[beta > problem.lower].min(initial=0) > -2e-3


@pytest.mark.parametrize("sign", [True, False])
def test_one_class_alone_is_always_predicted(sign):
    X, _, _ = noisy_classes(30)
    shared = SharedKernel(X, Kernel(), 1.0, Resources(1))
    solutions = shared.solve([classification(np.arange(20), np.full(20, sign), 1.0)])
    for outputs in (shared.outputs(solutions, np.arange(30)), shared.machine(solutions).outputs(X)):
        assert (outputs == (1 if sign else -1)).all()


def test_threads_do_not_change_the_answer():
    X, y, _ = noisy_classes(2500, classes=3)
    one, three = (SVC(n_jobs=jobs).fit(X, y) for jobs in (1, 3))
    np.testing.assert_array_equal(one.dual_coef_, three.dual_coef_)


def test_memory_stays_within_the_budget():
    X, y, _ = noisy_classes(12_000)  # the whole kernel would take 275 MB
    SVC(gamma=0.2).fit(X[:2500], y[:2500])  # compiling takes memory too
    tracemalloc.start()
    SVC(gamma=0.2, memory_mb=30).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 5 * 2**20 < peak < 30 * 2**20


@pytest.mark.parametrize(
    ("line", "folder", "limit", "usage"),
    [
        ("0::/job/step", "job", "memory.max", "anon"),
        ("4:cpu,memory:/job/step", "memory/job", "memory.limit_in_bytes", "total_rss"),
    ],
)
def test_default_budget_follows_the_cgroup(tmp_path, monkeypatch, line, folder, limit, usage):
    (tmp_path / folder / "step").mkdir(parents=True)
    (tmp_path / folder / "step" / "memory.max").write_text("max\n")
    (tmp_path / folder / limit).write_text("5000\n")
    (tmp_path / folder / "memory.stat").write_text(f"file 3000\n{usage} 1000\n")
    (tmp_path / "own").write_text(f"{line}\n")
    monkeypatch.setattr(resources, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(resources, "OWN_CGROUPS", tmp_path / "own")
    assert Resources().budget_bytes() == 3000


def test_an_interrupt_ends_every_worker():
    ended = []

    def work(item):
        try:
            if item == 0:
                threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
            for _ in range(3000):
                threading.Event().wait(0.01)
                check_interrupt()
        except KeyboardInterrupt:
            ended.append(item)
            raise

    with pytest.raises(KeyboardInterrupt):
        run_parallel(work, range(6), 2)
    assert {0, 1} <= set(ended)


def test_a_verbose_fit_shows_progress(capsys):
    SVC(verbose=True).fit(*noisy_classes(1000)[:2])
    assert re.search(r"1SVM .*gap", capsys.readouterr().err)


def test_compiled_code_is_cached_when_the_install_is_read_only(tmp_path):
    shutil.copytree(REPOSITORY / "bioscripts/svm", tmp_path / "copy/svm", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "copy/svm/__pycache__").touch()  # a file in its place stops even root from writing there
    code = "from svm._smo import is_free; is_free(1., 0., 2.); print(len(is_free.stats.cache_hits))"
    environment = {
        **os.environ,
        "HOME": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "NUMBA_CACHE_DIR": "",
    }
    runs = [
        subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path / "copy", env=environment) for _ in range(2)
    ]
    assert list(map(int, runs)) == [0, 1]
