"""What the benchmark's tests share. They run in the build directory."""

import subprocess
import sys
import tempfile
import unicodedata
import unittest
from fractions import Fraction
from pathlib import Path

BUILD = Path.cwd()
BENCH = Path(__file__).resolve().parents[2] / "bench"
sys.path.insert(0, str(BENCH))


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text, encoding="utf-8")
        return path

    def script(self, name, body):
        path = self.write(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def call(self, *command, stdin="", status=0):
        done = subprocess.run(
            list(map(str, command)), input=stdin, capture_output=True, encoding="utf-8"
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def generate(self, lines, *options):
        """Returns the lines, and the planted pairs, which are also in the file `planted`."""
        planted = self.folder / "planted"
        text = self.call(BUILD / "bench/ssjoin-generate", lines, "--planted", planted, *options)
        pairs = [tuple(map(int, line.split("\t"))) for line in planted.read_text().splitlines()]
        return text.stdout.split("\n")[:-1], pairs


def trigrams(line):
    def decompose(text):
        return unicodedata.normalize("NFKD", text)

    kept = ""
    for char in "".join(decompose(decompose(char).casefold()) for char in line):
        kind = unicodedata.category(char)
        if kind != "Cf" and ord(char) not in range(0x300, 0x370):
            kept += " " if kind[0] in "PZ" or kind == "Cc" else char
    text = f" {' '.join(kept.split())} "
    return {text[i : i + 3] for i in range(len(text) - 2)}


def jaccard(a, b):
    return Fraction(len(a & b), len(a | b) or 1)
