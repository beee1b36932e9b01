"""The examples in the docs run: every ``sh`` block of ``cabins`` commands, and every ``python`` block."""

import re
import shlex

import pytest
from support import REPOSITORY

PAGES = [*sorted(REPOSITORY.glob("*.md")), *sorted((REPOSITORY / "docs").glob("*.md"))]


def marks(code):
    needs = {"esm": "fast|esm2|queries.fasta|ubiquitin", "real_data": "dd-t|deeploc"}
    return [getattr(pytest.mark, name) for name, pattern in needs.items() if re.search(pattern, code)]


BLOCKS = [
    pytest.param(language, code, id=f"{page.stem}-{language}", marks=marks(code))
    for page in PAGES
    for language, code in re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", page.read_text())
    if language == "python" or code.startswith("cabins")
]


@pytest.mark.parametrize(("language", "code"), BLOCKS)
def test_example_runs(cabins, tmp_path, monkeypatch, language, code):
    monkeypatch.chdir(tmp_path)
    for name in ("workflow", "tests", "docs"):
        (tmp_path / name).symlink_to(REPOSITORY / name)
    if language == "python":
        exec(code, {})
    for line in code.splitlines() if language == "sh" else []:
        status, _, errors = cabins(*shlex.split(line, comments=True)[1:])
        assert status == 0, (line, errors)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / target).exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text())
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
