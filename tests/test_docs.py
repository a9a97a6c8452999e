"""The manual's Python runs as it stands, and its links lead somewhere."""

import re
import runpy

import pytest

from scripts.tools import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PYTHON = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
CODE = re.compile(r"```.*?```|`.*?`", re.DOTALL)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if PYTHON.search(p.read_text())], ids=lambda p: p.name
)
def test_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = tmp_path / "page.py"
    script.write_text("\n".join(PYTHON.findall(page.read_text())))
    runpy.run_path(str(script))


def test_links_lead_to_files():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", CODE.sub("", page.read_text()))
    ]
    assert len(links) > len(PAGES)
    assert [link for link in links if not link.exists()] == []
