"""The peers are stood in for by scripts that print in their formats."""

import unittest
from unittest import mock

from bench_support import Case

from harness import peers
from harness.data import DataSet, Store
from harness.machine import core_count
from harness.process import BenchError
from harness.results import Row

SETS = "3\n1 4\n2 3 4\n"


class Peers(Case):
    def measure(self, name, body, parameters=None, limit=60):
        """Returns the row, and the arguments of each run."""
        self.write("data.sets", SETS)
        log = self.write("log", "")
        program = self.script(name, f'echo "$@" >> {log}\n{body}')
        peer = peers.PEERS[name]
        row = Row("machine", name, threshold="0.7")
        runner = peers.PeerRunner(peer, program, parameters or peer.parameters[:1], 3, limit)
        runner.measure(Store(self.folder, None, {}, 1), DataSet("data"), row)
        return row, log.read_text().replace(f"{self.folder}/", "").splitlines()

    def test_each_peers_arguments_and_output(self):
        for name, output, arguments in (
            (
                "fgssjoin",
                r"Probes: 9\nResult: 42\nRuntime: 0.0125 secs\nVerify pairs   3.1 ms\n",
                "data.sets 0.69999999 /dev/null 1 8000 1",
            ),
            (
                "bitmap",
                "42,1.25e-02",
                "--input data.sets --threshold 0.69999999 --bitmap 256 --block 50000",
            ),
            (
                "mann",
                r"Result pair count: 42\nTimings:\n  readrawrecords  90 ms\n"
                r"       algoindex   2 ms\n        algojoin   10.5 ms\n",
                "--timings data.sets ppjoin 0.69999999",
            ),
            (
                "fier",
                r"\t# Candidates....: 99\n\t# Results....: 42\n\tTotal Duration....: 0.0125\n",
                f"-input_file data.counted -threshold 0.69999999 -threads {core_count()}"
                " -method allph -pos_filter 1",
            ),
        ):
            with self.subTest(name):
                row, runs = self.measure(name, f"printf '{output}'")
                self.assertEqual((row.pairs, row.join_ms), (42, [12.5] * 3))
                self.assertEqual(runs, [arguments] * 3)
        self.assertEqual(
            (self.folder / "data.counted").read_text(), "3 4 6\n1\t2\n2\t0,3\n3\t1,2,3\n"
        )

    def test_only_the_best_parameters_are_repeated(self):
        body = (
            'case $5 in 7) echo no memory >&2; exit 1;; 8) exec sleep 60;; esac\necho "Result: 1"'
        )
        row, runs = self.measure("fgssjoin", f'{body}; echo "Runtime: $5 secs"', tuple("73285"))
        self.assertEqual([run.split()[4] for run in runs], list("7328522"))
        self.assertEqual((row.parameters, row.join), ("2", 2000))
        self.assertEqual(row.trials["7"], "fgssjoin failed with status 1: no memory")
        self.assertEqual(row.trials["8"], "slower")

    def test_a_slow_peer_runs_once(self):
        with mock.patch.object(peers, "SLOW_RUN_MS", 0):
            self.assertEqual(len(self.measure("bitmap", "echo 1,1")[1]), 1)

    def test_no_result_is_an_error(self):
        with self.assertRaisesRegex(BenchError, "was stopped after 0.1 s"):
            self.measure("bitmap", "exec sleep 60", limit=0.1)
        with self.assertRaisesRegex(BenchError, "printed no result: 'hello"):
            self.measure("bitmap", "echo hello")


if __name__ == "__main__":
    unittest.main()
