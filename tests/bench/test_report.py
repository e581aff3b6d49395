"""Targets, tables and merging, on invented rows."""

import sys
import unittest
from dataclasses import replace
from xml.etree import ElementTree

from bench_support import BENCH, Case

from harness import cells, growth, results, targets
from harness.results import OPENER, OURS, Row

GIB = 2**30


def timed(program, cell, ms, machine="one", **more):
    times = {
        "join_ms": [ms / 2, ms, ms * 9],
        "wall_ms": [ms + 100],
        "peak_bytes": [GIB],
        "pairs": 5,
    }
    return Row(machine, program, data=cell[0], threshold=cell[1], **times | more)


def ours(cell, ms, mode="count", device="Card <1>", device_kind="gpu", **more):
    return timed(OURS, cell, ms, mode=mode, device=device, device_kind=device_kind, **more)


def verdicts(rows):
    return [(outcome.measured, outcome.met) for _, outcome in targets.outcomes(rows)]


class Targets(unittest.TestCase):
    def test_headline_needs_its_mean_its_least_and_every_cell(self):
        def race(times):
            own = [ours(cell, ms) for cell, ms in zip(cells.HEADLINE, times, strict=False)]
            return verdicts(own + [timed("fgssjoin", cell, 512) for cell in cells.HEADLINE])

        for times, measured, met in (
            ([4] * 6 + [16] * 3, "80.6x, least 32.0x, 9", True),
            ([16] * 9, "32.0x, least 32.0x, 9", False),
            ([2] * 6 + [128] * 3, "64.0x, least 4.0x, 9", False),
            ([8] * 8, "64.0x, least 64.0x, 8", None),
        ):
            self.assertEqual(race(times), [(f"geometric mean {measured} of 9 cells", met)])

    def test_another_machines_peer_does_not_count(self):
        cell = cells.HEADLINE[0]
        self.assertEqual(verdicts([ours(cell, 1), timed("fgssjoin", cell, 99, "two")]), [])

    def test_our_process_meets_the_faster_cpu_peer(self):
        rows = [ours(cell, 100, device_kind="cpu") for cell in cells.CPU]
        rows += [timed(p, c, ms) for p, ms in (("mann", 9000), ("fier", 1200)) for c in cells.CPU]
        self.assertEqual(verdicts(rows), [("geometric mean 6.0x, least 6.0x, 6 of 6 cells", True)])

    def test_whole_process_targets(self):
        rows = [
            ours(cells.OUTPUT, 750, "write"),
            ours(("big", "0.8"), 3000, "write", generated_lines=10**7, peak_bytes=[2 * GIB]),
            ours(("few", "0.8"), 400, "write", generated_lines=1000),
            timed(OPENER, ("", ""), 300, device="Card <1>"),
            ours(cells.CSV, 100, "write"),
            ours(cells.CSV, 180, "from CSV"),
        ]
        expected = [("0.85 s", False), ("3.10 s", True), ("2,048 MiB", False)]
        expected += [("+0.100 s over 0.400 s", True), ("1.40x", False)]
        self.assertEqual(verdicts(rows), expected)

    def test_answers_are_held_against_a_count_of_the_same_cell(self):
        cell, other = cells.ANSWERS["gpu"]
        rows = [ours(cell, 100), ours(other, 1, "top 1")]
        rows += [ours(cell, 300, mode) for mode in ("top 10", "one-to-one", "top 10, no stats")]
        self.assertEqual(verdicts(rows), [("3.00x", False), ("3.00x", True)])

    def test_blocks_and_queries(self):
        cell = ("titles", "0.8")
        rows = [ours(cell, 100, "no blocks"), ours(cell, 130, "blocks of 3")]
        self.assertEqual(verdicts(rows), [("1.30x", False), ("1.15x", True)])
        rows = [ours(cell, 100, "write"), ours(cell, 50, "queries on the left")]
        rows += [ours(cell, 200, "queries on the right", peak_bytes=[2 * GIB])]
        expected = [("0.50x", True), ("1.00x", True), ("0.25x", True)]
        expected += [("2.00x", False), ("2.00x", False), ("4.00x", False)]
        self.assertEqual(verdicts(rows), expected)

    def test_goals_that_depend_on_the_kind_of_device(self):
        def judged(kind):
            rows = [ours(cells.SORTED, 1450, "sorted"), ours(cells.EXAMPLE, 4900, "first run")]
            for lines, ms in zip(cells.LOG_LINES, (400, 7900, 1800), strict=True):
                rows += [
                    ours((f"log-{lines}", "0.8"), ms, "dedup, no stats", generated_lines=lines)
                ]
            return verdicts([replace(row, device_kind=kind) for row in rows])

        measured = ["1.45 s", "5.00 s", "1.90 s", "0.50 s", "16.00x"]
        for kind, met in (
            ("gpu", [True, False, True, None, False]),
            ("cpu", [None, True, None, True, False]),
        ):
            self.assertEqual(judged(kind), list(zip(measured, met, strict=True)))


class Growth(unittest.TestCase):
    def test_time_that_outgrows_the_output_is_steep(self):
        def steep(mode, ms, **output):
            rows = [
                ours((f"titles-{size}-seed2", "0.8"), 1, mode, generated_lines=lines)
                for size, lines in (("100k", 10**5), ("1M", 10**6))
            ]
            rows[0].answer = {"rows": 5}
            rows[1] = replace(rows[1], join_ms=[ms], **output)
            other = ours(("log-1M-seed2", "0.8"), 99, mode, generated_lines=10**6)
            return [item.is_steep for item in growth.growths([*rows, other])]

        self.assertEqual(steep("tfidf, count", 19, pairs=50), [False])
        self.assertEqual(steep("tfidf, count", 21, pairs=50), [True])
        self.assertEqual(steep("tfidf, count", 90, pairs=500), [False])
        self.assertEqual(steep("osa, top 1", 21, pairs=None, answer={"rows": 50}), [True])


class Merging(Case):
    CELL = ("titles", "0.5")

    def merge(self, *files, status=0):
        paths = [self.write(f"{n}.json", results.to_json(rows)) for n, rows in enumerate(files)]
        out = self.folder / "out"
        self.call(sys.executable, "-B", BENCH / "merge.py", *paths, "--out", out, status=status)
        return (out / "report.md").read_text()

    def test_machines_become_columns_and_later_rows_win(self):
        report = self.merge(
            [ours(self.CELL, 7), timed("mann", self.CELL, 1500, pairs=4)],
            [ours(self.CELL, 20, device="Other", machine="two")],
            [ours(self.CELL, 2), timed("fier", self.CELL, 1, error="stopped")],
        )
        self.assertIn("| data | t | Card <1> [1] | Other [2] | mann [1] | fier [1] |", report)
        self.assertIn("| titles | 0.5 | 2.00 | 20.0 | 1,500 | no result |", report)
        self.assertIn("| 4, not 5 |", report)
        chart = ElementTree.parse(self.folder / "out/chart.svg")
        marks = {m[0].text: float(m.get("x")) for m in chart.findall(".//{*}rect[{*}title]")}
        xs = [
            marks[f"{t} ms"] for t in ("Card <1> [1]: 2.00", "Other [2]: 20.0", "mann [1]: 1,500")
        ]
        self.assertAlmostEqual((xs[2] - xs[1]) / (xs[1] - xs[0]), 1.875, delta=0.01)  # log10(75)

    def test_machines_that_disagree_are_a_problem(self):
        mine = ours(self.CELL, 1, answer={"digest": 1})
        for difference in ({"pairs": 6}, {"answer": {"digest": 2}}):
            report = self.merge([mine], [ours(self.CELL, 1, machine="two", **difference)], status=1)
            self.assertIn("titles at 0.5: the answers differ", report)

    def test_another_kind_of_file_is_refused(self):
        for text in ("words", "[]", '{"format": 1, "rows": [{}]}'):
            file = self.write("other.json", text)
            done = self.call(sys.executable, "-B", BENCH / "merge.py", file, "--out=-", status=1)
            self.assertIn("other.json is not a results file", done.stderr)


if __name__ == "__main__":
    unittest.main()
