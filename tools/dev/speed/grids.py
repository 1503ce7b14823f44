"""`make sim-speed`: what `motekey sim` costs on grids of `collect` nodes.

grids.py small BARE_COMMAND...: a 3x3 grid, beside bare simavr, and 40 nodes in range of each other.
grids.py large: 100 and 1,000 nodes.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

MOTEKEY = (sys.executable, "-m", "motekey")
SMALL = (3, 3)


@dataclass(frozen=True)
class Run:
    links: int
    keyed: int
    simulated_s: float
    awake_cycles: int
    processor_s: float
    peak_mb: float


def simulate(
    folder: Path, size: tuple[int, int], *options: str, core: str = "", spacing: int = 40
) -> Run:
    """The whole command is measured, in processor time, which other programs disturb least."""
    scenario, out = folder / "grid.csc", folder / "results"
    rows, columns = size
    shape = f"--rows={rows}", f"--columns={columns}", f"--spacing={spacing}"
    write = [*MOTEKEY, "scenario", "grid", *shape, f"--out={scenario}", "--force"]
    subprocess.run(write, check=True, stdout=subprocess.DEVNULL)
    command = [*MOTEKEY, "sim", str(scenario), f"--out={out}", *options]
    environment = {**os.environ, "MOTEKEY_CORE": core}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"the {rows}x{columns} grid did not run")
    summary = json.loads((out / "summary.json").read_text(encoding="utf-8"))
    with (out / "nodes.csv").open(newline="") as file:
        cycles = sum(int(row["awake_cycles"]) for row in csv.DictReader(file))
    return Run(
        summary["links"],
        summary["links_keyed"],
        summary["duration_s"],
        cycles,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss / 1024,
    )


def shown(label: str, run: Run) -> Run:
    print(
        f"{label:18} {run.keyed:5} of {run.links:<4} {run.simulated_s:11.0f}"
        f" {run.awake_cycles / 1e6:14.0f} {run.processor_s:12.1f} {run.peak_mb:8.0f}",
        flush=True,
    )
    return run


def keyed(run: Run) -> Run:
    if run.keyed < run.links:
        sys.exit("a grid was left with unkeyed links")
    return run


def small(folder: Path, bare_command: list[str]) -> None:
    start_s = simulate(folder, SMALL, "--duration=0.001").processor_s
    keying = {
        label: keyed(shown(label, simulate(folder, size)))
        for label, size in (("3x3", SMALL), ("5x5", (5, 5)))
    }
    bare = float(subprocess.check_output(bare_command))
    hour = keyed(shown("3x3, an hour", simulate(folder, SMALL, "--duration=3600")))
    slow = shown("  on libsimavr", simulate(folder, SMALL, "--duration=3600", core="simavr"))
    shown("40 in one room", simulate(folder, (5, 8), "--duration=200", spacing=5))
    print(f"starting and reporting: {start_s:.1f} s of each run; bare simavr: {bare:.0f} Mcycles/s")
    for label, run in keying.items():
        whole, rest = (run.awake_cycles / 1e6 / (run.processor_s - s) for s in (0, start_s))
        print(
            f"keying {label}: {whole / bare:.1f} times as fast as bare simavr;"
            f" {rest / bare:.1f} without starting and reporting"
        )
    print(f"an hour: {slow.processor_s / hour.processor_s:.1f} times as fast as on libsimavr")


def large(folder: Path) -> None:
    hundred = keyed(shown("10x10", simulate(folder, (10, 10))))
    thousand = keyed(shown("25x40", simulate(folder, (25, 40))))
    print(f"work: {thousand.awake_cycles / hundred.awake_cycles:.1f} times that of 100 nodes")
    print(f"time: {thousand.processor_s / hundred.processor_s:.1f} times")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        simulate(folder, SMALL, "--duration=0.001")  # builds what is missing
        print("grid                 links keyed  simulated s  awake Mcycles  processor s  peak MB")
        if sys.argv[1] == "large":
            large(folder)
        else:
            small(folder, sys.argv[2:])


if __name__ == "__main__":
    main()
