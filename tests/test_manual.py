"""The examples of the pages that no one package owns."""

import re
import subprocess
import sys

import pytest

from doc_examples import ROOT, blocks

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("page", ["objective.md", "solvers.md"])
def test_the_examples_run_and_their_assertions_hold(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for example in blocks(page, "python"):
        exec(example, names := {})
        assert any(getattr(value, "gap_", 1) <= 1e-8 for value in names.values())


def test_the_script_draws_the_figures_that_the_page_shows(tmp_path):
    subprocess.run([sys.executable, ROOT / "docs/figures/draw.py", tmp_path], check=True)
    shown = re.findall(r"\(figures/(.*?)\)", (ROOT / "docs/objective.md").read_text(encoding="utf-8"))
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
