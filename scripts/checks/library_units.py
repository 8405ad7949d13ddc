"""Compiles the sources of the libraries as a build would, for the checks that need a compiler."""

import json
import os
import re
import shlex
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

IN_A_LIBRARY = re.compile(r"/libatlasgate[-\w]*\.so[.\d]*\.p/")
OUTPUT_OPTIONS = re.compile(r" -MD| -(MQ|MF|o) \S+")


class Unit(NamedTuple):
    source: Path  # from the repository's root
    directory: str
    command: list[str]


def library_units(build: Path) -> list[Unit]:
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if IN_A_LIBRARY.search(entry["output"]):
            source = Path(os.path.relpath(Path(entry["directory"], entry["file"])))
            command = shlex.split(OUTPUT_OPTIONS.sub("", entry["command"]))
            units[source] = Unit(source, entry["directory"], command)
    if not units:
        raise SystemExit(f"{build} builds no library")
    return sorted(units.values())


def compile_all(units: list[Unit], options: Callable[[Unit], list[str]]) -> list[str]:
    """Returns what the compiler says of each unit that it refuses."""

    def run(unit: Unit) -> "subprocess.CompletedProcess[str]":
        command = unit.command + options(unit)
        return subprocess.run(command, cwd=unit.directory, text=True, capture_output=True)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [result.stderr for result in pool.map(run, units) if result.returncode]
