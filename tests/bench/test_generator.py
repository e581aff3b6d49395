import unittest
from collections import Counter

from bench_support import BUILD, Case, jaccard, trigrams

GENERATE = BUILD / "bench/ssjoin-generate"


class Generator(Case):
    def test_threads_do_not_change_the_output(self):
        one = self.generate(50_000, "--threads", 1)
        self.assertEqual(len(one[0]), 50_000)
        self.assertTrue(one == self.generate(50_000, "--threads", 7))

    def test_the_seed_does(self):
        self.assertFalse(set(self.generate(100)[0]) & set(self.generate(100, "--seed", 2)[0]))

    def test_a_short_output_starts_a_longer_one(self):
        self.assertEqual(self.generate(0), ([], []))
        self.assertEqual(self.generate(100)[0], self.generate(9000)[0][:100])

    def test_a_tenth_are_near_copies_of_earlier_originals(self):
        lines, pairs = self.generate(20_000)
        self.assertAlmostEqual(len(pairs) / len(lines), 0.1, delta=0.01)
        self.assertTrue(all(original < copy for original, copy in pairs))
        self.assertFalse({original for original, _ in pairs} & {copy for _, copy in pairs})
        scores = [jaccard(trigrams(lines[a - 1]), trigrams(lines[b - 1])) for a, b in pairs]
        tenths = Counter(int(10 * score) for score in scores)
        self.assertGreater(min(tenths[7], tenths[8], tenths[9]), 100)
        self.assertLess(sum(score < 0.5 for score in scores), 20)

    def test_word_frequencies_and_line_lengths_are_kept(self):
        corpus = self.write("corpus", "a a\r\n\n  a\tb \na b\nc a a a a b")
        lines, pairs = self.generate(30_000, "--corpus", corpus)
        copies = {copy for _, copy in pairs}
        originals = [line.split(" ") for n, line in enumerate(lines, 1) if n not in copies]
        for counts, shares in (
            (Counter(map(len, originals)), {2: 3 / 4, 6: 1 / 4}),
            (
                Counter(w for words in originals for w in words),
                {"a": 8 / 12, "b": 3 / 12, "c": 1 / 12},
            ),
        ):
            self.assertEqual(set(counts), set(shares))
            for key, share in shares.items():
                self.assertAlmostEqual(counts[key] / counts.total(), share, delta=0.01)

    def test_edits_keep_characters_whole_and_lines_filled(self):
        lines, _ = self.generate(20_000, "--corpus", self.write("corpus", "я\n東京 😀é\n"))
        self.assertEqual(len(lines), 20_000)  # and they decoded as UTF-8
        self.assertTrue(all(lines))

    def test_bad_arguments_are_named(self):
        for arguments, message in (
            (["ten"], "LINES must be a whole number"),
            ([2**32], "LINES must be at most"),
            ([1, "--threads", 0], "--threads must be from 1"),
            ([1, "--corpus", self.folder / "absent"], "absent: No such file"),
            ([1, "--corpus", self.write("blank", " \n")], "blank: the corpus has no words"),
            ([1000, "--planted", "/dev/full"], "/dev/full: No space left"),
        ):
            self.assertIn(message, self.call(GENERATE, *arguments, status=1).stderr)
        self.assertIn("usage:", self.call(GENERATE, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
