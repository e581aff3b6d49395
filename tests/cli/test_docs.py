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


@pytest.fixture
def built(ssjoin):
    return Path(ssjoin.path).parent


def complete(built, *words):
    script = 'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _ssjoin_cl'
    script += '; echo "${COMPREPLY[@]}"'
    command = ["bash", "-c", script, "bash", built / "ssjoin-cl.bash", "ssjoin-cl", *words]
    return subprocess.check_output(command, text=True).split()


def test_everything_lists_the_options_of_help(ssjoin, root, built):
    usage = ssjoin("--help")
    assert max(map(len, usage.splitlines())) <= 80
    options = set(re.findall(rf"(?m)^  (?:-\w, )?({OPTION})", usage))
    assert len(options) > 40
    man = re.sub(r"\\f.", "", (built / "ssjoin-cl.1").read_text().replace("\\-", "-"))
    assert options_in("\n".join(re.findall(r"(?m)^\.TP\n(.*)", man))) == options
    assert options_in((built / "_ssjoin-cl").read_text()) == options
    assert set(complete(built, "--")) == options
    manual = (root / "docs/command.md").read_text()
    assert options_in("\n".join(re.findall(r"(?m)^\| (`.*?) \|", manual))) == options


@pytest.mark.parametrize("option", ["measure", "tokens", "keep", "fold", "format", "output-format"])
def test_completions_offer_the_values_that_are_accepted(ssjoin, built, option):
    accepted = re.split(", | or ", ssjoin.fails(2, "a", f"--{option}=?").split("give ")[1].strip())
    assert complete(built, f"--{option}", "") == accepted
    zsh = (built / "_ssjoin-cl").read_text()
    assert re.search(rf'--{option}=.*[( ]{" ".join(accepted)}[)"]', zsh)


def test_bash_completes_within_a_word(built):
    assert complete(built, "--measure", "=", "co") == ["cosine", "containment", "covers"]
    assert complete(built, "--keep", "case,a") == ["case,accents"]
    assert complete(built, "-t", "") == []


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
