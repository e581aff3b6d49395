"""Keeps the manual, the man page and the completions in step with the command."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

OPTION = r"(?<![\w-])--[a-z][a-z-]*"


def options_in(text):
    return set(re.findall(OPTION, text))


def complete(root, *words):
    script = 'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _ssjoin_cl'
    script += '; echo "${COMPREPLY[@]}"'
    file = root / "src/cli/completions/ssjoin-cl.bash"
    command = ["bash", "-c", script, "bash", file, "ssjoin-cl", *words]
    return subprocess.check_output(command, text=True).split()


def test_everything_lists_the_options_of_help(ssjoin, root):
    usage = ssjoin("--help")
    assert max(map(len, usage.splitlines())) <= 80
    options = set(re.findall(rf"(?m)^  (?:-\w, )?({OPTION})", usage))
    assert len(options) > 40
    man = (root / "src/cli/ssjoin-cl.1").read_text().replace("\\-", "-")
    assert options_in("\n".join(re.findall(r"(?m)^\.T[PQ]\n(.*)", man))) == options
    assert options_in((root / "src/cli/completions/_ssjoin-cl").read_text()) == options
    assert set(complete(root, "--")) == options
    assert options_in((root / "tests/fuzz/words.dict").read_text()) == options
    manual = (root / "docs/command.md").read_text()
    assert options_in("\n".join(re.findall(r"(?m)^\| (`.*?) \|", manual))) == options


@pytest.mark.parametrize("option", ["measure", "tokens", "keep", "fold", "format", "output-format"])
def test_completions_offer_the_values_that_are_accepted(ssjoin, root, option):
    accepted = re.split(", | or ", ssjoin.fails(2, "a", f"--{option}=?").split("give ")[1].strip())
    assert complete(root, f"--{option}", "") == accepted
    zsh = (root / "src/cli/completions/_ssjoin-cl").read_text()
    assert re.search(rf"--{option}=.*[( ]{' '.join(accepted)}[)']", zsh)


def test_bash_completes_within_a_word(root):
    assert complete(root, "--measure", "=", "co") == ["cosine", "containment", "covers"]
    assert complete(root, "--keep", "case,a") == ["case,accents"]


@pytest.mark.parametrize("page", ["dedup", "link", "cluster", "people", "daily"])
def test_a_how_to_prints_what_it_shows(ssjoin, root, page):
    shutil.copytree(root / "docs/examples", ".", dirs_exist_ok=True)
    env = {**os.environ, "PATH": f"{Path(ssjoin.path).parent}:{os.environ['PATH']}"}
    blocks = re.findall(r"(?s)```console\n(.*?)```", (root / f"docs/howto-{page}.md").read_text())
    steps = re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks))
    assert len(steps) >= 3
    for command, shown in steps:
        printed = subprocess.check_output(["sh", "-ec", command], env=env, stderr=subprocess.STDOUT)
        assert printed.decode() == shown, command
