"""The parts of the manual that are made from something else are up to date."""

import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

DOCS = Path(__file__).parents[2] / "docs"


def test_the_reference_is_current():
    written = runpy.run_path(str(DOCS / "make_reference.py"))["reference"]()
    assert "| `spawn(*components)` |" in written
    is_current = written == (DOCS / "reference.md").read_text("utf-8")
    assert is_current, "run: python docs/make_reference.py"


@pytest.mark.parametrize("page", ["tutorial", "inspector"])
def test_a_page_draws_the_picture_that_it_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "manual", module := type(sys)("manual"))
    for block in re.findall(r"^```python\n(.*?)^```", (DOCS / f"{page}.md").read_text("utf-8"), re.M | re.S):
        exec(block, vars(module))
    drawn, shown = (np.asarray(Image.open(each / f"{page}.png"), int) for each in (tmp_path, DOCS / "images"))
    assert (abs(drawn - shown).max(axis=2) > 8).mean() < 0.02
