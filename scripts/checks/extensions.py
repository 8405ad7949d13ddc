"""Usage: extensions.py BUILD_FOLDER   (from the repository's root)

Checks that the libraries are standard C11 outside src/platform: they name no extension of a
compiler, and they compile pedantically on the fallbacks that src/platform has for each.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from library_units import compile_all, library_units

COMMENT_OR_STRING = re.compile(r'(?s)/\*.*?\*/|"(\\.|[^"\\\n])*"')
# Every extension that a pedantic compiler lets pass is a pragma, a header or a reserved name.
EXTENSION = re.compile(
    r"\b__(?!(FILE|LINE|VA_ARGS|func)__\b)\w+|#\s*pragma\b|\b_Pragma\b|<(\w*intrin|arm_\w+)\.h>"
)


def named_extensions(path: Path) -> Iterator[str]:
    code = COMMENT_OR_STRING.sub(lambda text: "\n" * text[0].count("\n"), path.read_text())
    for number, line in enumerate(code.splitlines(), 1):
        for found in EXTENSION.finditer(line):
            yield f"{path}:{number}: {found[0]} is an extension, which belongs in src/platform\n"


def problems(build: Path) -> Iterator[str]:
    units = [unit for unit in library_units(build) if unit.source.parts[1] != "platform"]
    sources = {unit.source for unit in units}
    for path in sorted(sources.union(*(source.parent.glob("*.h") for source in sources))):
        yield from named_extensions(path)
    options = ["-fsyntax-only", "-std=c11", "-pedantic-errors", "-DAG_STANDARD_C"]
    yield from compile_all(units, lambda unit: options)


if __name__ == "__main__":
    sys.exit("".join(problems(Path(sys.argv[1]))) or 0)
