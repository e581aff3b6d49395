#!/usr/bin/env python3
"""Installs the project into a scratch folder, and uses it from there.

Usage: test_installed.py BUILD PREFIX VERSION
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD, PREFIX, VERSION = sys.argv[1:4]
HERE = Path(__file__).resolve().parent
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
SAMPLE_PAIRS = [
    "1\t5\t0.961538",
    "2\t7\t0.800000",
    "3\t9\t1.000000",
    "4\t10\t0.884615",
    "6\t11\t0.743590",
]


def run(*command, **environment):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, f"{command}:\n{done.stdout}{done.stderr}"
    return done.stdout


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.root = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.root)
        run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", cls.root)
        cls.prefix = cls.root / PREFIX.lstrip("/")
        [cls.library] = cls.prefix.rglob("libssjoin.so")
        [cls.package] = cls.prefix.rglob("*.pc")
        cls.header = cls.prefix / "include/ssjoin.h"

    def pkg_config(self, *options):
        relocated = f"--define-variable=prefix={self.prefix}"
        path = str(self.package.parent)
        return run("pkg-config", relocated, *options, "ssjoin", PKG_CONFIG_PATH=path).split()

    def build_and_run(self, source, *others):
        program = self.root / source.stem
        flags = self.pkg_config("--cflags", "--libs")
        run("cc", "-std=c99", *STRICT, source, *others, "-o", program, *flags)
        path = [str(self.library.parent), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
        return run(program, LD_LIBRARY_PATH=":".join(path))

    def test_a_program_builds_through_pkg_config_and_joins(self):
        self.assertEqual(self.build_and_run(HERE / "user_program.c"), f"{VERSION}\n0 2 0.80\n")

    def test_the_manuals_examples_print_what_it_shows(self):
        manual = (HERE.parents[1] / "docs/library.md").read_text()
        tables, printed, strings, session = re.findall(r"```\w+\n(.*?)```", manual, re.DOTALL)
        source = self.root / "example.c"
        source.write_text(tables)
        self.assertEqual(self.build_and_run(source, HERE / "shops.c"), printed)
        source.write_text(strings)
        self.assertEqual(self.build_and_run(source), session.split("\n", 1)[1])

    def test_the_package_has_the_projects_version(self):
        self.assertEqual(self.pkg_config("--modversion"), [VERSION])

    def test_exactly_the_headers_functions_are_exported(self):
        declared = re.findall(r"(?m)^SSJOIN_API [^(]*?(\w+)\(", self.header.read_text())
        symbols = run("nm", "--dynamic", "--defined-only", self.library).splitlines()
        self.assertIn("ssjoin_run", declared)
        self.assertCountEqual([line.split()[-1] for line in symbols], declared)

    def test_the_header_compiles_alone_as_c(self):
        for standard in ("c99", "c11"):
            run("cc", "-x", "c", f"-std={standard}", *STRICT, "-fsyntax-only", self.header)

    def test_the_header_compiles_alone_and_links_as_cpp(self):
        source = self.root / "user.cpp"
        source.write_text("#include <ssjoin.h>\nint main() { return !ssjoin_version(); }\n")
        flags = self.pkg_config("--cflags", "--libs")
        run("c++", "-std=c++11", *STRICT, source, "-o", self.root / "user-cpp", *flags)

    def test_the_command_joins_the_sample(self):
        sample = HERE.parents[1] / "docs/sample.txt"
        pairs = run(self.prefix / "bin/ssjoin-cl", "-t", "0.6", sample).splitlines()
        self.assertEqual(pairs, SAMPLE_PAIRS)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
