"""The command line of run.py."""

import argparse
import os
import re
from decimal import Decimal
from pathlib import Path

from .data import parse_size
from .peers import PEERS, PeerRunner
from .process import BenchError
from .suites import SUITES

BUILD = Path(__file__).resolve().parents[2] / "build"


def _words(text: str) -> list[str]:
    return text.split(",")


def _sizes(text: str) -> list[int]:
    try:
        return [parse_size(word) for word in _words(text)]
    except BenchError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _thresholds(text: str) -> list[str]:
    """In their shortest form, by which known answers and other machines' rows are found."""
    for word in _words(text):
        if not re.fullmatch(r"[01]|[01]?\.[0-9]{1,7}", word) or not 0 < Decimal(word) <= 1:
            raise argparse.ArgumentTypeError(f"'{word}' is not a decimal above 0 and at most 1")
    return [f"{Decimal(word).normalize():f}" for word in _words(text)]


def _positive(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _for_peer(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if name not in PEERS or not value:
        raise argparse.ArgumentTypeError(f"'{text}' must start with one of {'=, '.join(PEERS)}=")
    return name, value


def _peer_path(text: str) -> tuple[str, Path]:
    name, path = _for_peer(text)
    if not (os.path.isfile(path) and os.access(path, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{path} is not a program")
    return name, Path(path).resolve()


def _peer_parameters(text: str) -> tuple[str, tuple[str, ...]]:
    name, values = _for_peer(text)
    example = PEERS[name].parameters[0]
    if any(value.count(":") != example.count(":") for value in _words(values)):
        raise argparse.ArgumentTypeError(f"the parameters of {name} look like {example}")
    return name, tuple(_words(values))


def _suite(text: str) -> str:
    if text not in SUITES:
        raise argparse.ArgumentTypeError(f"'{text}' is not one of {', '.join(SUITES)}")
    return text


def parse(description: str | None) -> argparse.Namespace:
    suites = "".join(f"\n  {name:<10} {suite.__doc__}" for name, suite in SUITES.items())
    parser = argparse.ArgumentParser(
        description=description,
        epilog=f"suites:{suites}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("suites", nargs="*", type=_suite, metavar="SUITE")
    add("--build", type=Path, default=BUILD, metavar="DIR", help="where the programs are")
    add("--data", type=Path, metavar="PATH", help="a text file, or a folder with expected.tsv")
    add("--out", type=Path, metavar="DIR", help="for the results (default: BUILD/results)")
    add("--work", type=Path, metavar="DIR", help="keep prepared data here for later runs")
    add("--devices", type=_words, default=[], metavar="LIST", help="numbers, gpu or cpu")
    add("--only", type=_words, default=[], metavar="LIST", help="names of data sets")
    add("--thresholds", type=_thresholds, default=[], metavar="LIST")
    add("--sizes", type=_sizes, default=[], metavar="LIST", help="generated lines, as in 100k,1M")
    add("--seed", type=_positive, default=1, metavar="N", help="of the generator")
    add("--repeats", type=_positive, default=5, metavar="N", help="default 5")
    add("--time-limit", type=_positive, default=600, metavar="S", help="of a run; default 600")
    add("--counts-only", action="store_true", help="check a count without reading its pairs")
    add("--all-cells", action="store_true", help="run the heaviest cells on CPU devices too")
    add("--machine", metavar="NAME", help="default: its processor, cores and GPUs")
    add("--peer", type=_peer_path, action="append", default=[], metavar="NAME=PATH")
    add("--parameters", type=_peer_parameters, action="append", default=[], metavar="NAME=LIST")
    add("--peer-repeats", type=_positive, metavar="N", help="default: as --repeats")
    add("--sample-seconds", type=_positive, default=1, metavar="S", help="of a sampled peer")
    return parser.parse_intermixed_args()


def peer_runners(args: argparse.Namespace) -> dict[str, PeerRunner]:
    given = dict(args.parameters)
    return {
        name: PeerRunner(
            PEERS[name],
            path,
            given.get(name, PEERS[name].parameters),
            args.peer_repeats or args.repeats,
            args.time_limit,
        )
        for name, path in args.peer
    }
