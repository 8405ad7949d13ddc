"""Usage: doc_code.py PAGE.md...   (from the repository's root)

Checks that the C and C++ in the docs is real. A block passes if it is an excerpt of an example or
a public header, or if it compiles alone after the public headers. In an excerpt, indentation and
blank lines do not count, and a line `/* ... */` stands for any number of lines.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

FENCE = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
ELLIPSIS = "/* ... */"
CPP = ["g++", "-xc++", "-std=c++11"]
COMPILERS = {"c": ["gcc", "-xc", "-std=c11"], "cpp": CPP, "c++": CPP}
STANDARD_HEADERS = ["assert.h", "stdio.h", "stdlib.h", "string.h"]


def bare_lines(code: str) -> str:
    return "".join(f"\n{line.strip()}\n" for line in code.splitlines() if line.strip())


def is_excerpt(block: str, source: Path) -> bool:
    runs = bare_lines(block).split(f"\n{ELLIPSIS}\n")
    pattern = ".*?".join(map(re.escape, runs))
    return bool(re.search(pattern, bare_lines(source.read_text()), re.DOTALL))


def compile_errors(block: str, compiler: list[str]) -> str:
    headers = [*STANDARD_HEADERS, *sorted(Path("include").glob("*/*.h"))]
    command = [*compiler, "-Iinclude", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-"]
    command += [f"-include{header}" for header in headers]
    return subprocess.run(command, input=block, text=True, capture_output=True).stderr


def problems(page: Path) -> Iterator[str]:
    sources = [
        path
        for folder in ("docs/examples", "include")
        for path in Path(folder).rglob("*")
        if path.suffix in (".c", ".cpp", ".h")
    ]
    text = page.read_text()
    for fence in FENCE.finditer(text):
        language, block = fence[1].strip().lower(), fence[2]
        line = text.count("\n", 0, fence.start()) + 1
        if not language:
            yield f"{page}:{line}: the block does not name its language"
        elif language in COMPILERS and not any(is_excerpt(block, path) for path in sources):
            errors = compile_errors(f'#line {line + 1} "{page}"\n{block}', COMPILERS[language])
            if errors:
                yield f"{page}:{line}: the block is no excerpt, and does not compile\n{errors}"


if __name__ == "__main__":
    sys.exit("\n".join(problem for page in sys.argv[1:] for problem in problems(Path(page))) or 0)
