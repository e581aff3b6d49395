"""The manual's examples run, and print what it says."""

import re
from pathlib import Path

import pytest
from ssjoin_cl._keywords import OPTIONS

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_examples(page, tmp_path, monkeypatch, capsys):
    text = (ROOT / page).read_text(encoding="utf-8")
    program = "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    monkeypatch.chdir(tmp_path)
    exec(program, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^# (.*)", program, re.MULTILINE)


def test_every_keyword_is_described():
    assert [name for name in OPTIONS if not re.search(f"`{name}[`=]", PAGE)] == []
