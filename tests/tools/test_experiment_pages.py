import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(("page", "extra"), [("experiments", "matplotlib"), ("saves", "numpy"), ("rl", "pettingzoo")])
def test_the_python_on_each_page_runs(page, extra, tmp_path, monkeypatch):
    pytest.importorskip(extra)
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / f"{page}.md").read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    for block in blocks:
        exec(block, {"__name__": "page"})
