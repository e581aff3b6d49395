"""The benchmarks of whole corpora, on little data."""

import json
import sys
import unittest
from itertools import combinations

from bench_support import BENCH, BUILD, Case

import minhash_peers


class Corpus(Case):
    def verdicts(self, kind, *options):
        lines, _ = self.generate(300)
        corpus = self.write("corpus", "\n".join(lines) + "\n")
        script = [sys.executable, "-B", BENCH / "corpus.py", kind, corpus, 2000, "--build", BUILD]
        rows = self.call(*script, *options).stdout.splitlines()[4:]
        return [row.split("|")[-2].strip() for row in rows]

    def test_documents_agree_under_limits(self):
        verdicts = self.verdicts("documents", "--limits", "1M", "64M", "--one-file")
        self.assertEqual(verdicts, ["", "right", "", "right"])

    def test_planted_titles_are_found_from_a_pipe(self):
        self.assertEqual(self.verdicts("titles", "--pipe"), ["right", "right"])

    def test_minhash_gets_our_shingles(self):
        texts = ["A b, c d e f g", "a b c d é f", "a b", "A B!", "", "b c d e f g h"]
        file = self.write("in.jsonl", "".join(json.dumps({"text": t}) + "\n" for t in texts))
        options = ["--column", "text", "--tokens", "words", "--shingle", "5", "-t", "0.1"]
        sets = enumerate((set(minhash_peers.shingles(text)) for text in texts), 1)
        expected = [
            f"{i}\t{j}\t{len(a & b) / len(a | b):.6f}"
            for (i, a), (j, b) in combinations(sets, 2)
            if a & b
        ]
        found = self.call(BUILD / "src/cli/ssjoin-cl", file, *options).stdout.splitlines()
        self.assertEqual(found, expected)


if __name__ == "__main__":
    unittest.main()
