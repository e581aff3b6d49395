"""run.py from end to end, with the real command on small stand-ins for the corpora."""

import json
import lzma
import sys
import unittest
from fractions import Fraction
from itertools import combinations

from bench_support import BENCH, BUILD, Case, jaccard, trigrams

from harness import cells, machine

COMMAND = BUILD / "src/cli/ssjoin-cl"


class Harness(Case):
    def bench(self, *arguments, status=0):
        options = ["--build", BUILD, "--out", self.folder / "out", "--devices", 0, "--repeats", 1]
        return self.call(
            sys.executable, "-B", BENCH / "run.py", *options, *arguments, status=status
        )

    def rows(self):
        return json.loads((self.folder / "out/results.json").read_text())["rows"]

    def corpora(self, names, checksum_error=0):
        """Gives every name the same text, with its answers by brute force."""
        lines, _ = self.generate(200)
        sets = enumerate(map(trigrams, lines), 1)
        scores = [(i * j, jaccard(a, b)) for (i, a), (j, b) in combinations(sets, 2)]
        table = "file\ttokens\tthreshold\tpairs\tchecksum\n"
        for name in names:
            (self.folder / f"{name}.txt.xz").write_bytes(lzma.compress("\n".join(lines).encode()))
            for threshold in cells.THRESHOLDS:
                products = [product for product, score in scores if score >= Fraction(threshold)]
                answer = f"{len(products)}\t{sum(products) + checksum_error}"
                table += f"{name}.txt.xz\tqgrams\t{threshold}\t{answer}\n"
        return self.write("expected.tsv", table).parent

    def faulty_build(self, filter_command):
        """A flat folder of programs, whose ssjoin-cl has its output changed."""
        for tool in ("generate", "check", "open-device"):
            (self.folder / f"ssjoin-{tool}").symlink_to(BUILD / f"bench/ssjoin-{tool}")
        return self.script("ssjoin-cl", f'{COMMAND} "$@" | {filter_command}').parent

    def test_it_needs_no_data(self):
        done = self.bench("--sizes", "2k", "--thresholds", ".80", "--repeats", 2)
        [row] = self.rows()
        self.assertEqual((row["data"], row["threshold"]), ("invented-2k", "0.8"))
        self.assertEqual((len(row["join_ms"]), row["checked"]), (2, ["lines", "planted"]))
        self.assertEqual(row["stats"][1]["records"], 2000)
        self.assertGreater(row["answer"]["expected"], 100)
        self.assertIn(row["device"], done.stdout)
        self.assertIn("| invented-2k | 0.8 |", (self.folder / "out/report.md").read_text())

    def test_every_suite(self):
        data = self.corpora(["place-names", "debian-paths", "bms-webview2"])
        log = self.folder / "log"
        peer = self.script("peer", f'echo "$1 $2" >> {log}; echo Result: 7; echo Runtime: 9 secs')
        options = ["--data", data, "--peer", f"fgssjoin={peer}", "--parameters", "fgssjoin=1"]
        self.bench("headline", "portable", "small", "cpu", "--thresholds", "0.5", *options)
        self.assertEqual(len(log.read_text().splitlines()), 3)  # once a cell, in any suites
        self.bench("output", "scale", "startup", "csv", "limits", "--sizes=500", *options)
        self.bench("check", "--only", "bms-webview2", "--thresholds", "0.9", *options)

        checked = {
            (row["mode"], row["data"], row["threshold"]): row["checked"] for row in self.rows()
        }
        known = ["count", "lines", "checksum"]
        for key, checks in {
            ("count", "debian-paths", "0.5"): known,
            ("portable", "place-names", "0.5"): known,
            ("from sets", "bms-webview2", "0.5"): ["count"],
            ("check", "bms-webview2", "0.9"): known,
            ("write", "debian-paths", "0.9"): ["sorted", *known],
            ("from CSV", "place-names", "0.8"): ["sorted", "lines"],
            ("device 32M", "place-names", "0.7"): ["sorted", *known],
            ("7 shards", "place-names", "0.7"): known,
            ("host 64M", "place-names", "0.5"): ["sorted", *known],
            ("write", "invented-1k", "0.8"): ["sorted", "lines", "planted"],
        }.items():
            self.assertEqual(checked[key], checks, key)
        report = (self.folder / "out/report.md").read_text()
        self.assertEqual(report.count("| the same | the same | met |"), 4)
        self.assertIn("1,000 lines against opening the device", report)

    def test_the_suites_of_answers(self):
        options = ["--data", self.corpora(["place-names", "debian-paths"]), "--thresholds", "0.7"]
        self.bench("answers", "sorted", "logs", "blocks", "queries", "--sizes=300", *options)
        rows = {row["mode"]: row for row in self.rows() if row["threshold"] == "0.7"}
        self.assertEqual(rows["top 10"]["checked"], ["count"])
        self.assertEqual(rows["clusters"]["answer"]["rows"], 200)
        self.assertEqual(rows["dedup, no stats"]["answer"], rows["dedup"]["answer"])
        self.assertEqual(rows["dedup, no stats"]["stats"], [])
        self.assertEqual(rows["sorted"]["checked"], ["sorted", "count", "lines", "checksum"])
        for mode in ("blocks of 3", "blocks of 100", "queries on the left", "queries on the right"):
            self.assertEqual(rows[mode]["checked"], ["count by the self-join"], mode)
        self.assertLess(0, rows["blocks of 100"]["pairs"])
        self.assertLess(rows["blocks of 100"]["pairs"], rows["no blocks"]["pairs"])
        self.assertEqual(rows["queries on the left"]["stats"][0]["records"], 310)
        log, top, one_to_one = (row for row in self.rows() if row["data"] == "log-300")
        self.assertEqual(log["checked"], ["rows kept"])
        self.assertGreaterEqual(top["answer"]["rows"], 300)
        self.assertEqual(top["answer"]["rows"] - one_to_one["answer"]["rows"], 150)
        self.assertIn(log["input_bytes"] // 300, range(150, 200))
        report = (self.folder / "out/report.md").read_text()
        self.assertIn("one-to-one: join time against count", report)

    def test_the_suite_of_measures(self):
        self.bench(
            "measures", "--sizes=500", "--data", self.corpora(["place-names", "dblp-titles"])
        )
        rows = {(row["mode"], row["data"], row["threshold"]): row for row in self.rows()}
        for key in (("jaccard, count", "dblp-titles-500"), ("tfidf, count", "place-names-500")):
            self.assertGreater(rows[(*key, "0.8")]["pairs"], 10)

    def test_each_first_run_has_empty_caches(self):
        build = self.faulty_build("cat")
        log = self.folder / "log"
        self.script(
            "ssjoin-cl",
            f"""case "$*" in *docs/sample.txt)
                for cache in "$SSJOIN_CL_CACHE" "$POCL_CACHE_DIR" "$CUDA_CACHE_PATH"; do
                    ls "$cache/kernel" || echo empty; done >> {log}
                touch "$SSJOIN_CL_CACHE/kernel" "$POCL_CACHE_DIR/kernel" "$CUDA_CACHE_PATH/kernel"
            esac""",
        )
        done = self.bench("first-run", "--build", build, "--repeats", 2)
        self.assertEqual(log.read_text().split(), ["empty"] * 6)
        self.assertIn("sample at 0.7, first run: whole process", done.stdout)

    def test_other_rows_without_stats_fail_the_run(self):
        build = self.faulty_build('case "$*" in *--stats*) cat;; *) sed 1d;; esac')
        options = ["--data", self.corpora(["place-names", "debian-paths"]), "--thresholds", "0.7"]
        done = self.bench("answers", "--build", build, *options, status=1)
        self.assertRegex(done.stdout, "PROBLEM: .* the answers differ .* clusters, no stats")

    def test_twin_devices_are_told_apart(self):
        build = self.faulty_build("cat")
        (build / "ssjoin-open-device").unlink()
        self.script("ssjoin-open-device", r"printf 'gpu\tMaker\tCard\t1.0\n%.0s' 1 2")
        devices = machine.find_devices(machine.find_programs(build))
        self.assertEqual([(d.number, d.name) for d in devices], [("0", "Card"), ("1", "Card #2")])

    def test_a_wrong_checksum_fails_the_run(self):
        data = self.corpora(["names"], checksum_error=1)
        done = self.bench("--data", data, "--thresholds", "0.7", status=1)
        self.assertRegex(done.stdout, "PROBLEM: names at 0.7, .* wrong answer: checksum is")

    def test_a_lost_planted_pair_fails_the_run(self):
        build = self.faulty_build("sed 1d")
        done = self.bench("--build", build, "--sizes", "500", "--thresholds", "0.8", status=1)
        self.assertRegex(done.stdout, "PROBLEM: .* wrong answer: missing: lines")

    def test_bad_arguments_are_named(self):
        for arguments, status, message in (
            (["fastest"], 2, "'fastest' is not one of grid"),
            (["--thresholds", "1.5"], 2, "'1.5' is not a decimal"),
            (["--peer", "mann=/absent"], 2, "/absent is not a program"),
            (["--parameters", "bitmap=256"], 2, "look like 256:50000"),
            (["--devices", "99"], 1, "there is no device '99'"),
            (["--only", "names"], 1, "there is no data set 'names'"),
            (["--build", self.folder], 1, "has no ssjoin-cl"),
            (["--data", self.folder], 1, "expected.tsv"),
            (["headline"], 1, "every cell was skipped"),
        ):
            self.assertIn(message, self.bench(*arguments, status=status).stderr)


if __name__ == "__main__":
    unittest.main()
