"""Usage: calls.py BUILD_FOLDER   (from the repository's root)

Checks, from their object files, that no sources of the libraries call each other in a ring, and
that only src/platform calls the operating system. Using a function's address counts as a call.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from library_units import compile_all, library_units

# These only compute. The last two come from the compiler.
PURE = re.compile(
    r"mem(chr|cmp|cpy|move|set)|str(chr|cmp|cspn|len|ncmp|spn|str)|(__isoc\d+_)?strtou?l+"
    r"|v?snprintf|ffs|qsort|bsearch|l*abs"
    r"|(ceil|exp2?|fabs|floor|fmax|fmin|log2?|l?round|pow|sqrt)f?"
    r"|__tls_get_addr|_GLOBAL_OFFSET_TABLE_"
)

# The dependencies that a folder is there to wrap. The back ends get their graphics API's functions
# from the host, so they link to none.
WRAPPED = {
    "sync": re.compile(r"(urcu_bp|ck)_\w+"),
    "jemalloc": re.compile(r"mallctl|mallocx|s?dallocx"),
}


class Symbols(NamedTuple):
    defined: set[str]
    used: set[str]


def symbols_of(object_file: Path) -> Symbols:
    listing = subprocess.check_output(["nm", "--extern-only", "-P", object_file], text=True)
    symbols = Symbols(set(), set())
    for name, kind, *_ in map(str.split, listing.splitlines()):
        (symbols.used if kind in "Uvw" else symbols.defined).add(name)
    return symbols


def read_objects(build: Path) -> dict[Path, Symbols]:
    units = library_units(build)
    with tempfile.TemporaryDirectory() as folder:
        objects = {unit.source: Path(folder, f"{at}.o") for at, unit in enumerate(units)}
        # Unoptimized, so that every call in the source is a call in the object.
        options = ["-O0", "-g0", "-w", "-fno-stack-protector", "-o"]
        errors = compile_all(units, lambda unit: [*options, str(objects[unit.source])])
        if errors:
            sys.exit("".join(errors))
        return {source: symbols_of(path) for source, path in objects.items()}


def rings(files: dict[Path, Symbols]) -> Iterator[str]:
    callees = {
        caller: {callee for callee in files if files[caller].used & files[callee].defined}
        for caller in files
    }
    while True:
        try:
            TopologicalSorter(callees).prepare()
            return
        except CycleError as error:
            ring = error.args[1][::-1]
        yield "these files call each other in a ring:"
        for caller, callee in zip(ring, ring[1:]):
            names = ", ".join(sorted(files[caller].used & files[callee].defined))
            yield f"  {caller} calls {callee}: {names}"
            callees[caller].remove(callee)


def words_in(paths: list[Path]) -> set[str]:
    code = "".join(path.read_text() for path in paths)
    return set(re.findall(r"\w+", re.sub(r'(?s)/\*.*?\*/|"(\\.|[^"\\\n])*"', " ", code)))


def system_calls(files: dict[Path, Symbols]) -> Iterator[str]:
    ours = set().union(*(symbols.defined for symbols in files.values()))
    folders = {source.parent for source in files} - {Path("src/platform")}
    other_headers = [header for folder in folders for header in folder.glob("*.h")]
    # An inline function of src/platform leaves its calls in its caller's object.
    inlined = words_in(list(Path("src/platform").glob("*.h"))) - words_in(other_headers)
    for source, symbols in files.items():
        folder = source.parts[1]
        if folder == "platform":
            continue
        for name in sorted(symbols.used - ours - (inlined - words_in([source]))):
            if not PURE.fullmatch(name) and not WRAPPED.get(folder, PURE).fullmatch(name):
                yield f"{source} calls {name}, which only src/platform may call"


if __name__ == "__main__":
    library_files = read_objects(Path(sys.argv[1]))
    sys.exit("\n".join([*rings(library_files), *system_calls(library_files)]) or 0)
