"""Reads Meson's test logs.

tally.py ran LOG SUITE...                  fails unless each suite has tests, and none was skipped
tally.py total PASSED FAILED SINCE LOG...  adds the tests since that Unix time to the given counts
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any


def read(log: str) -> list[dict[str, Any]]:
    path = Path(log)
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def ran(log: str, *suites: str) -> None:
    for suite in suites:
        # Meson names a test "PROJECT:SUITE+SUITE / NAME".
        tests = [t for t in read(log) if suite in t["name"].split()[0].split(":")[-1].split("+")]
        skipped = [test["name"] for test in tests if test["result"] == "SKIP"]
        if skipped or not tests:
            sys.exit(f"{log}: the {suite} suite skipped {', '.join(skipped) or 'everything'}")


def total(passed: str, failed: str, since: str, *logs: str) -> None:
    counts = Counter(passed=int(passed), failed=int(failed))
    outcomes = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped"}
    tests = [test for log in logs for test in read(log) if test["starttime"] >= int(since)]
    counts.update(outcomes.get(test["result"], "failed") for test in tests)
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")


if __name__ == "__main__":
    (ran if sys.argv[1] == "ran" else total)(*sys.argv[2:])
