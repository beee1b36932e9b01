"""Both pages in headless Chromium, with no network."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from support import random_sequences

from bioscripts.evaluate.scored import Table
from bioscripts.models.results import Layout, Prediction
from bioscripts.protein import Protein
from bioscripts.report.predictions import write_predictions
from bioscripts.report.tables import as_latex

HOSTILE = "</script><img/src=x/onerror=alert(1)><!--"


@pytest.fixture
def browse():
    """Opens a file. Any error, dialog or request for another address fails the test."""
    problems = []
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page(offline=True)
        for event in ("pageerror", "dialog", "console"):
            page.on(event, problems.append)
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))
        yield lambda path: page.goto(path.as_uri()) and page
    assert problems == []


@pytest.mark.program("chromium")
def test_five_thousand_proteins_can_be_searched_sorted_and_shown(browse, tmp_path):
    def prediction(at, sequence):
        shares = np.linspace(0, 1, len(sequence))
        columns = {
            "ss3": np.full(len(sequence), "HE"[at % 2]),
            "p_H": shares,
            "p_E": 1 - shares,
            "p_C": 0 * shares,
            "rsa": 100 * shares,
        }
        return Prediction(Protein(f"protein{at}", sequence), "m", columns, {"fold": f"a.{at % 50}"})

    sequences = random_sequences(4999, 30, 120) + random_sequences(1, 35_000, 35_000)
    results = [prediction(*each) for each in enumerate(sequences)]
    results[0] = replace(results[0], protein=Protein(HOSTILE, sequences[0]))
    write_predictions(results, ["html"], Layout(list(results[0].columns), ["fold"]), tmp_path)
    page = browse(tmp_path / "predictions.html")
    assert (page.inner_text("#name"), page.inner_text("#count")) == (HOSTILE, "1 to 12 of 5000 proteins")
    for words in ("PROTEIN4321", sequences[4321][5:20].lower()):
        page.fill("#search", words)
        assert (page.inner_text("#name"), page.locator("tbody tr").count()) == ("protein4321", 1)
    page.locator("canvas").first.hover(position={"x": 100, "y": 30})
    assert page.inner_text("#pointer").startswith(f"{sequences[4321][0]}1, strand")
    assert page.evaluate("[...document.querySelector('canvas').getContext('2d').getImageData(100, 30, 1, 1).data]") == [
        0,
        114,
        178,
        255,
    ]
    page.fill("#search", "")
    for _ in ("ascending", "descending"):
        page.get_by_role("button", name="length").click()
    page.locator("tbody tr").first.click()
    assert page.inner_text("#name") == "protein4999"
    assert page.locator("canvas").count() <= 60


@pytest.mark.program("chromium")
def test_the_report_is_complete_and_self_contained(browse, cabins, small_folder, tmp_path):
    dataset = shutil.copytree(small_folder, tmp_path / "<b>$x$")
    for task in ("ss", "asa"):
        cabins("cv", "--dataset", dataset, "--task", task, "--classic", "-o", tmp_path / task)
    assert cabins("report", tmp_path / "ss", tmp_path / "asa", "-o", tmp_path / "report.html")[0] == 0
    page = browse(tmp_path / "report.html")
    pictures = page.evaluate("Object.fromEntries([...document.images].map(image => [image.alt, image.naturalWidth]))")
    assert all(pictures.values())
    for words in (
        "Three states",
        "probability",
        "each cabin",
        "patterns",
        "observed accessibility",
        "amino",
        "length",
        "against",
    ):
        assert any(words in title for title in pictures)
    assert all(words in page.inner_text("body") for words in ("<b>$x$: asa", "SHA-256", "numpy", "gamma 0.01"))
    assert cabins("report", tmp_path, "-o", tmp_path / "other.html")[0] == 2


def test_latex_keeps_text_as_text():
    rows = [{"class": r"\input{x}_5% & [a]", "accuracy": 50.0, "accuracy_low": 40.0, "accuracy_high": 60.0}]
    assert r"\textbackslash{}input\{x\}\_5\% \& {[}a{]} & 50.0 (40.0 to 60.0) \\" in as_latex(Table("", "", rows), "")
