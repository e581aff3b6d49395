import json
import unittest
from fractions import Fraction

from bench_support import BUILD, Case, jaccard, trigrams

CHECK = BUILD / "bench/ssjoin-check"
WRONG_ANSWER = 3
LINES = 20000  # more than one of its chunks
HARD_WORDS = (
    "Straße İstanbul ǅ ﬁne ½ ﷺ ΟΔΟΣ café cafe\u0301 so\u00adft a\u00a0b 한국 x+y (z)_ … ㎒ ᾷ"
)


class Totals(Case):
    def check(self, lines):
        return json.loads(self.call(CHECK, stdin="".join(lines)).stdout)

    def test_nothing(self):
        self.assertEqual(self.check([]), {"pairs": 0, "checksum": 0, "digest": 0, "sorted": True})

    def test_the_checksum_wraps_and_order_leaves_the_digest_alone(self):
        pairs = [(n, n + 7) for n in range(3_000_000_000, 3_000_080_000)]  # several buffers
        lines = [f"{left}\t{right}\t0.812500\n" for left, right in pairs]
        forward = self.check(lines)
        self.assertEqual((forward["pairs"], forward["sorted"]), (len(pairs), True))
        self.assertEqual(forward["checksum"], sum(a * b for a, b in pairs) % 2**64)
        self.assertEqual(self.check(reversed(lines)), forward | {"sorted": False})

    def test_every_field_counts_in_the_digest(self):
        lines = ["1\t4\t0.800000\n", "2\t4\t0.800000\n", "1\t5\t0.800000\n", "1\t4\t0.800001\n"]
        self.assertEqual(len({self.check([line])["digest"] for line in lines}), 4)

    def test_a_repeated_pair_is_not_sorted(self):
        self.assertFalse(self.check(["1\t2\t1.000000\n"] * 2)["sorted"])

    def test_a_bad_line_is_named(self):
        for line in (
            "\n",
            "3\n",
            "3\t3\t1.000000\n",
            "0\t3\t1.000000\n",
            "2\t3\t0.8\n",
            "2\t3\t1.0",
        ):
            done = self.call(CHECK, stdin="1\t2\t1.000000\n" + line, status=1)
            self.assertIn("line 2 is", done.stderr)


class Planted(Case):
    def setUp(self):
        super().setUp()
        corpus = self.write("corpus", f"{HARD_WORDS}\nplain words here\n…\n")
        self.recipe = ["--corpus", corpus, "--seed", 7]
        lines, pairs = self.generate(LINES, *self.recipe)
        self.scores = {
            (a, b): jaccard(trigrams(lines[a - 1]), trigrams(lines[b - 1])) for a, b in pairs
        }
        self.right = {pair: s for pair, s in self.scores.items() if s >= Fraction("0.8")}

    def check(self, found, threshold="0.8", status=0):
        lines = "".join(f"{a}\t{b}\t{float(score):.6f}\n" for (a, b), score in found)
        done = self.call(CHECK, *self.recipe, LINES, threshold, stdin=lines, status=status)
        tally = json.loads(done.stdout)
        return [tally[key] for key in ("planted", "expected", "missing", "wrong")]

    def test_every_score_agrees_with_pythons_unicode_tables(self):
        found = [item for item in self.scores.items() if item[1]]
        self.assertEqual(self.check(found, "0.000001"), [len(self.scores), len(found), 0, 0])

    def test_a_score_on_the_threshold_is_expected(self):
        self.assertIn(Fraction("0.8"), self.right.values())
        self.assertEqual(self.check(self.right.items()), [len(self.scores), len(self.right), 0, 0])

    def test_faults_are_caught(self):
        first, *rest = self.right.items()
        below = next(item for item in self.scores.items() if item[0] not in self.right)
        for found, missing_and_wrong in (
            (rest, [1, 0]),
            ([first, first, *rest], [0, 1]),
            ([below, first, *rest], [0, 1]),
            ([(first[0], first[1] - 0.000002), *rest], [0, 1]),
        ):
            self.assertEqual(self.check(found, status=WRONG_ANSWER)[2:], missing_and_wrong)

    def test_bad_arguments_are_named(self):
        for arguments, message in (
            ([LINES, "1.5"], "THRESHOLD must be"),
            ([1, "1"], "the text does not have"),
        ):
            done = self.call(CHECK, *arguments, stdin="1\t2\t1.000000\n", status=1)
            self.assertIn(message, done.stderr)


if __name__ == "__main__":
    unittest.main()
