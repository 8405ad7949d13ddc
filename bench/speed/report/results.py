"""One run of the benchmarks, as it is kept in a JSON file."""

import json
import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]

# Those of bench-speed; see its main.c.
SECTIONS = ("purity", "frames", "stalls", "publish", "cache", "lookup", "sections", "disturbance",
            "scaling", "commit", "copies", "mips", "adds", "producers", "memory")


def describe_machine() -> Row:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)", cpuinfo, re.MULTILINE)
    return {
        "cpu": model[1] if model else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "virtual": "hypervisor" in cpuinfo,
        "kernel": ".".join(platform.release().split(".")[:2]),
        "libc": " ".join(platform.libc_ver()),
    }


def seconds_used_by_others() -> float:
    """CPU time of the whole machine since it started, less that of this program."""
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK") - sum(os.times()[:4])


@dataclass
class Results:
    """Each of `speed` has a benchmark, a case and a subject, and then a value or times in ns."""

    machine: Row
    quick: bool
    sections: list[str]
    speed: list[Row]
    layout: Any = None

    @staticmethod
    def load(path: Path) -> "Results":
        try:
            return Results(**json.loads(path.read_text()))
        except (TypeError, ValueError) as error:
            raise ValueError(f"{path} was not written by scripts/bench: {error}") from None

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(vars(self)) + "\n")

    def rows(self, benchmark: str) -> list[Row]:
        return [row for row in self.speed if row["benchmark"] == benchmark]

    def find(self, benchmark: str, case: str, subject: str) -> Row:
        """Raises KeyError if the run left that out."""
        for row in self.rows(benchmark):
            if (row["case"], row["subject"]) == (case, subject):
                return row
        raise KeyError(f"{benchmark}, {case}, {subject}")

    def figure(self, benchmark: str, case: str, subject: str = "atlasgate") -> float:
        """The value, or the median time."""
        return typical(self.find(benchmark, case, subject))

    def hardware(self) -> str:
        machine = self.machine
        cores = f"{machine['cores']} {'virtual ' if machine['virtual'] else ''}cores"
        words = f"{machine['cpu']}, {cores}, Linux {machine['kernel']}, {machine['libc']}"
        if machine["share_used_by_others"] >= 0.05:
            words += f", while other programs used {machine['share_used_by_others']:.0%} of it"
        return words


def typical(row: Row) -> float:
    return float(row["value"] if "value" in row else row["p50"])


def number(value: float) -> str:
    """To three significant digits, or whole."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.3g}"


def duration(ns: float) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if ns >= size * 0.9995:
            return f"{number(ns / size)} {unit}"
    return f"{number(ns)} ns"
