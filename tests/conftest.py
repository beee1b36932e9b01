import os
import shutil
from functools import cache

import pytest
from hypothesis import HealthCheck, settings
from support import EXAMPLE

from bioscripts.cli import main
from bioscripts.datasets.catalogue import load_dataset
from bioscripts.datasets.folder import write_folder
from bioscripts.errors import CabinsError
from bioscripts.features.esm.backbones import BACKBONES
from bioscripts.features.esm.weights import converted

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CABINS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@cache
def missing_weights():
    try:
        converted(BACKBONES["esm2-35m"])
    except CabinsError as error:
        return str(error)


@pytest.fixture(autouse=True)
def smallest_backbone(request, monkeypatch, own_cache):
    """Only marked tests download, and only the 35M model, which stands in as the default."""
    monkeypatch.setattr("bioscripts.models.prediction.FOR_SEQUENCES", "fast")
    if not request.node.get_closest_marker("esm"):
        monkeypatch.setattr("bioscripts.features.esm.weights._download", lambda _: pytest.fail("mark this test esm"))
    elif missing_weights():
        pytest.skip(missing_weights())


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_data") and not os.environ.get("CABINS_MIRROR"):
        pytest.skip("needs the benchmark files: set CABINS_MIRROR")
    for marker in item.iter_markers("program"):
        if not shutil.which(marker.args[0]):
            pytest.skip(f"needs {marker.args[0]}")


@pytest.fixture(scope="session")
def example():
    return load_dataset("example")


@pytest.fixture(scope="session")
def small_folder(example, tmp_path_factory):
    """A dataset folder with 24 short chains of the example."""
    folder = tmp_path_factory.mktemp("data") / "small set"
    proteins = [protein for protein in example.proteins if len(protein) < 130][:24]
    write_folder(folder, proteins)
    (folder / "profiles").mkdir()
    for protein in proteins:
        shutil.copy(EXAMPLE / "profiles" / f"{protein.id}.pssm.gz", folder / "profiles")
    return folder


@pytest.fixture(scope="session")
def small(small_folder):
    return load_dataset(str(small_folder))


@pytest.fixture
def cabins(capsys):
    """Run the command: its status, its output, and the lines of its standard error."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        return status, captured.out, captured.err.splitlines()

    return run
