#!/usr/bin/env python3
"""Merges results of run.py, from any machines, into one comparison."""

import argparse
from pathlib import Path

from harness import report, results
from harness.process import exit_with


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="RESULTS.json", help="a later file's rows win"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    args = parser.parse_args()
    rows = results.merged(row for file in args.files for row in results.load(file))
    report.save(rows, args.out)
    return report.conclude(rows, args.out)


if __name__ == "__main__":
    exit_with(main)
