"""Every example runs, and so does every `python` block of the manual."""

import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
EXAMPLES = sorted(path for path in (DOCS / "examples").glob("*.py") if path.stem != "props")

BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
CODE = re.compile(r"^```.*?^```|`[^`\n]*`", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]+)")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_a_pages_blocks_run_in_order(page, monkeypatch):
    # Dataclasses and saves look a class's module up by name.
    monkeypatch.setitem(sys.modules, "manual", module := type(sys)("manual"))
    text = page.read_text("utf-8")
    for block in BLOCK.finditer(text):
        padding = "\n" * text.count(
            "\n", 0, block.start(1)
        )  # so that a traceback has the page's line numbers
        exec(compile(padding + block[1], page, "exec"), vars(module))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    links = LINK.findall(CODE.sub("", page.read_text("utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.stem)
def test_an_example_draws_the_picture_that_the_manual_shows(example, monkeypatch):
    monkeypatch.syspath_prepend(example.parent)
    runpy.run_path(str(example), run_name="__main__")
    drawn, shown = (
        np.asarray(Image.open(folder / f"{example.stem}.png").convert("RGB"), int)
        for folder in (Path(), DOCS / "images")
    )
    assert drawn.shape == shown.shape
    assert (abs(drawn - shown).max(axis=2) > 8).mean() < 0.01
