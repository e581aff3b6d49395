#!/usr/bin/env python3
"""Times ssjoin-cl on every OpenCL device, checks its answers, and compares it with its peers."""

import argparse
import tempfile
from pathlib import Path

from harness import machine, options, report, results
from harness.data import Store, read_corpora
from harness.ours import Runner
from harness.process import BenchError, exit_with
from harness.sitting import Selection, Sitting
from harness.suites import SUITES


def prepare(args: argparse.Namespace, work: Path) -> Sitting:
    programs = machine.find_programs(args.build)
    corpora = read_corpora(args.data) if args.data else {}
    for name in args.only:
        if name not in corpora:
            raise BenchError(f"there is no data set '{name}'; --data has {sorted(corpora)}")
    devices = machine.find_devices(programs)
    picked = machine.pick_devices(devices, args.devices)
    work.mkdir(parents=True, exist_ok=True)
    store = Store(work, programs, corpora, args.seed)
    out = args.out or args.build / "results"
    saved = out / report.RESULTS_FILE
    return Sitting(
        machine=args.machine or machine.describe_machine(devices),
        selection=Selection(picked, args.only, args.thresholds, args.sizes, args.all_cells),
        runner=Runner(store, args.repeats, args.time_limit, reads_pairs=not args.counts_only),
        peers=options.peer_runners(args),
        sample_seconds=args.sample_seconds,
        out=out,
        earlier=results.load(saved) if saved.exists() else [],
    )


def main() -> int:
    args = options.parse(__doc__)
    with tempfile.TemporaryDirectory(prefix="ssjoin-bench-") as scratch:
        sitting = prepare(args, args.work or Path(scratch))
        print(f"machine: {sitting.machine}")
        for device in sitting.selection.devices:
            print(f"device {device.number}: {device.name} ({device.driver})")
        for name in args.suites or ["grid"]:
            SUITES[name](sitting)
    if not sitting.rows:
        raise BenchError("every cell was skipped")
    return report.conclude(results.merged(sitting.earlier + sitting.rows), sitting.out)


if __name__ == "__main__":
    exit_with(main)
