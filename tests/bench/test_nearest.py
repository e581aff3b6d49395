"""The suite `nearest`, with scripts that stand in for the command and for the peers."""

import io
import json
import sys
import unittest
from contextlib import ExitStack, redirect_stdout
from unittest import mock

from bench_support import BUILD, Case, trigrams

import run
from harness import data, folding, sampled_peers, scores

STATS = {"pairs": None, "join_ms": 130, "phases": {"search": 100}, "device_bytes": 5 * 2**30}
OUTPUT = r"1\t3\t0.900000\n1\t2\t0.500000\n3\t1\t0.900000\n"
AGREEING = {"1": [0.9004, 0.4996], "2": [], "3": [0.9, 0.0]}


class Suite(Case):
    def bench(self, kind, peer_scores=AGREEING, missing=(), fails=""):
        """Returns the exit status, what was printed, and the report."""
        self.log = self.write("log", "")
        for tool in ("generate", "check"):
            (self.folder / f"ssjoin-{tool}").symlink_to(BUILD / f"bench/ssjoin-{tool}")
        self.script("ssjoin-open-device", rf"printf '{kind}\tMaker\tCard\t1.0\n'")
        self.script(
            "ssjoin-cl",
            f"""echo "$@" >> {self.log}; printf '{OUTPUT}'; echo '{json.dumps(STATS)}' >&2""",
        )
        table = "file\ttokens\tthreshold\tpairs\tchecksum\n"
        for name in ("dblp-titles", "place-names", "debian-paths"):
            table += f"{self.write(f'{name}.txt', 'a').name}\tqgrams\t0.5\t0\t0\n"
        self.write("expected.tsv", table)
        found = {"join_ms": 65_000, "sampled": 1200, "records": 9000, "version": "1.2"}
        peer = f"""import sys
if sys.argv[1] == {fails!r}: sys.exit("no card")
assert open(sys.argv[2]).read() == "matrix" and sys.argv[3:] == ["10", "1"]
print({json.dumps(found | {"scores": peer_scores})!r})"""
        weigh = "import sys; open(sys.argv[2], 'w').write('matrix')"
        options = [f"--{name}={self.folder}" for name in ("build", "data", "out")]
        with ExitStack() as stack:
            for owner, name, value in (
                (sys, "argv", ["run.py", "nearest", "--repeats=2", *options]),
                (data, "MATRIX_SCRIPT", self.write("weigh.py", weigh)),
                (sampled_peers, "SCRIPT", self.write("peer.py", peer)),
                (sampled_peers, "find_spec", lambda name: name not in missing),
            ):
                stack.enter_context(mock.patch.object(owner, name, value))
            printed = stack.enter_context(redirect_stdout(io.StringIO()))
            status = run.main()
        return status, printed.getvalue(), (self.folder / "report.md").read_text()

    def test_a_gpu_meets_both_peers_and_its_targets(self):
        status, _, report = self.bench("gpu")
        self.assertEqual(status, 0)
        self.assertIn("-t 0 --device 0 --measure tfidf --top 10 --stats", self.log.read_text())
        for line in (
            "dblp-titles at 0, nearest: join time | 0.130 s | 0.12 s on a GPU | missed |",
            "place-names at 0, nearest: join time | 0.130 s | 0.15 s on a GPU | met |",
            "debian-paths at 0, nearest: join time | 0.13 s | 1.5 s on a GPU | met |",
            "device memory | 5,120 MiB | 4,096 MiB (a small card) | missed |",
            "| debian-paths | torch | 1.2 | 65,000 ms (scaled from 1,200 rows) | Card: 500x |",
            "| 5,120 | 3 rows' scores by sparse_dot_topn, 3 rows' scores by torch |",
        ):
            self.assertIn(line, report)
        self.assertNotIn("count only", report)

    def test_a_cpu_races_one_peer_on_two_cells(self):
        _, _, report = self.bench("cpu")
        self.assertRegex(report, r"against sparse_dot_topn \(scaled\) .* 2 of 2 cells \| least 10x")
        self.assertNotRegex(report, "torch|debian-paths")

    def test_a_differing_score_fails_the_run(self):
        status, printed, _ = self.bench("cpu", AGREEING | {"1": [0.9, 0.502]})
        self.assertEqual(status, 1)
        self.assertRegex(printed, "PROBLEM: .* 1 of 3 rows .* 2 of row 1 scores 0.5000, not 0.5020")

    def test_a_peer_may_be_absent_or_fail(self):
        status, printed, report = self.bench("gpu", missing=["sparse_dot_topn"], fails="torch")
        self.assertEqual(status, 0)
        self.assertIn("skipped, as Python lacks sparse_dot_topn", printed)
        self.assertIn("failed with status 1: no card", report)
        self.assertNotIn("scores by", report)


class Scores(Case):
    def test_rows_are_found_anywhere_in_the_output(self):
        wanted = {left: [1 / rank for rank in (1, 2, 4)[: left % 4]] for left in range(1, 125)}
        text = "".join(f"{left}\t7\t{score}\n" for left in wanted for score in wanted[left])
        self.assertEqual(scores.read(self.write("rows", text), wanted), wanted)
        self.assertEqual(scores.read(self.write("rows", ""), [1]), {1: []})

    def test_a_lost_or_an_extra_match_is_a_difference(self):
        found = scores.differences({1: [0.5, 0.4], 3: [float("nan")]}, {1: [0.5], 2: [0.3], 3: [1]})
        self.assertEqual([line.split()[4] for line in found], ["1", "2", "3"])

    def test_the_peers_get_our_folding(self):
        for line in ("Straße, ﬁn  NIÑO\r", "a\u200db", "７ 東京 $", "x"):
            text = folding.padded(line)
            self.assertEqual({text[i : i + 3] for i in range(len(text) - 2)}, trigrams(line))
        self.assertEqual((folding.padded("Işık"), folding.padded(" .- ")), (" isik ", ""))


if __name__ == "__main__":
    unittest.main()
