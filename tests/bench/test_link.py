"""link.py, on generated tables."""

import csv
import io
import re
import sys
import tarfile
import unittest

from bench_support import BENCH, BUILD, Case

from harness.labelled import WAYS, One, people


class Link(Case):
    def bench(self, *arguments):
        common = [f"--build={BUILD}", "--repeats=1"]
        return self.call(sys.executable, "-B", BENCH / "link.py", *common, *arguments).stdout

    def test_generated_inputs_are_timed_and_scored(self):
        for job in "titles", "people":
            scores = re.findall(r"F1 ([\d.]+)", self.bench(job, "--rows=2000"))
            self.assertEqual(len(scores), 2)
            self.assertGreater(float(scores[1]), 80)

    def test_an_archive_is_scored_in_each_way(self):
        one = people(BUILD / "bench/ssjoin-people", 1500, 30)
        two = one.split(1)
        self.assertFalse(two.thinned(*WAYS["strangers"]).truth)
        files = {"one/table": one.table, "one/truth": [["id", "entity"], *one.entities.items()]}
        files |= {"two/left": two.left, "two/right": two.right, "two/truth": ["ab", *two.truth]}
        with tarfile.open(self.folder / "tables.tar", "w") as archive:
            for name, rows in files.items():
                csv.writer(text := io.StringIO()).writerows(rows)
                archive.add(self.write("table", text.getvalue()), f"{name}.csv")
        means = re.findall(r"(\w+)\tmean\t(.*)", self.bench("quality", self.folder / "tables.tar"))
        self.assertEqual([way for way, _ in means], ["whole", "sparse", "strangers", "single"])
        self.assertEqual([float(score) > 50 for _, score in means], [True, True, False, True])

    def test_clusters_are_scored_by_their_pairs(self):
        one = One("", [], {"a": "x", "b": "x", "c": "x", "d": "y"})
        self.assertEqual(one.pair_f1(zip("abcde", [1, 1, 2, 2, 2], strict=True)), 2 / 5)


if __name__ == "__main__":
    unittest.main()
