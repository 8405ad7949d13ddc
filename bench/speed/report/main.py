"""Runs the benchmarks that have been built, and reports on them. scripts/bench is its front."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from page import renew
from results import SECTIONS, Results, describe_machine, seconds_used_by_others
from tables import everything
from targets import check_complete

DOCS = Path(__file__).resolve().parents[3] / "docs"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench", description="Measures atlasgate beside its baselines.")
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help=f"{', '.join(SECTIONS)}; speed, for all of those; or layout. "
                        "All of them by default")
    parser.add_argument("--trace", action="append", default=[], metavar="FILE",
                        help="replay this trace too, in frames; may be given several times")
    parser.add_argument("--quick", action="store_true", help="only check that they run")
    parser.add_argument("--json", type=Path, metavar="FILE",
                        help="where the results go; by default build-bench/results.json")
    saved = parser.add_mutually_exclusive_group()
    saved.add_argument("--show", type=Path, metavar="FILE", help="print saved results instead")
    saved.add_argument("--docs", type=Path, metavar="FILE",
                       help="instead, renew docs/performance.md and its plot from saved results")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    return parser.parse_args()


def run_speed(build: Path, arguments: list[str]) -> list[dict[str, Any]]:
    rows = []
    command = [str(build / "bench/speed/bench-speed"), *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as program:
        for line in program.stdout or ():
            rows.append(json.loads(line))
            if sys.stderr.isatty():
                print(f"\r\033[K{rows[-1]['benchmark']}: {rows[-1]['case']}", end="\r",
                      file=sys.stderr)
    if sys.stderr.isatty():
        print("\033[K", end="", file=sys.stderr)
    if program.returncode:
        raise subprocess.CalledProcessError(program.returncode, command)
    return rows


def run_layout(build: Path, arguments: list[str]) -> Any:
    """It prints its own tables."""
    with tempfile.NamedTemporaryFile("r") as output:
        program = str(build / "bench/layout/bench-layout")
        subprocess.run([program, "--json", output.name, *arguments], check=True)
        print()
        return json.load(output)


def measure(options: argparse.Namespace) -> Results:
    names = options.names or ["speed", "layout"]
    speed = list(SECTIONS) if "speed" in names else []
    speed += [name for name in names if name not in (*speed, "speed", "layout")]
    results = Results(describe_machine(), options.quick, speed, [])
    quick = ["--quick"] if options.quick else []
    traces = [word for path in options.trace for word in ("--trace", path)]
    start, used = time.monotonic(), seconds_used_by_others()
    if speed:
        results.speed = run_speed(options.build, quick + traces + speed)
    available = max(time.monotonic() - start, 1) * (os.cpu_count() or 1)
    results.machine["share_used_by_others"] = (seconds_used_by_others() - used) / available
    if "layout" in names:
        results.layout = run_layout(options.build, quick)
    return results


def main() -> int:
    options = parse_arguments()
    try:
        if options.docs:
            renew(DOCS, Results.load(options.docs))
        elif options.show:
            print(*everything(Results.load(options.show)), sep="\n\n")
        else:
            results = measure(options)
            path = options.json or options.build / "results.json"
            results.save(path)
            print(*everything(results), sep="\n\n")
            print(f"\nThe results are in {path}")
            check_complete(results)
    except LookupError as error:
        print(f"scripts/bench: a figure is missing: {error}", file=sys.stderr)
        return 1
    except subprocess.CalledProcessError as error:
        if error.returncode < 0:
            print(f"scripts/bench: {error}", file=sys.stderr)
        return 2 if error.returncode == 2 else 1
    except (OSError, ValueError) as error:
        print(f"scripts/bench: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
