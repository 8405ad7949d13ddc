"""Usage: headers.py HEADER...

Checks that each public header compiles alone as C99 and C++11, has no implicit padding, and
brings in nothing of liburcu, ck, jemalloc or C11's atomics.
"""

import re
import subprocess
import sys
from collections.abc import Iterator

WARNINGS = ["-Wall", "-Wextra", "-Wundef", "-Wpadded", "-pedantic-errors", "-Werror"]
COMPILERS = [
    ["gcc", "-xc", "-std=c99", "-Wstrict-prototypes"],
    ["clang", "-xc", "-std=c99", "-Wstrict-prototypes"],
    ["g++", "-xc++", "-std=c++11"],
    ["clang++", "-xc++", "-std=c++11"],
]
PRIVATE_HEADER = re.compile(r"^\.+ (.*/(?:urcu|ck_|jemalloc/|stdatomic\.h).*)", re.MULTILINE)


def problems(header: str) -> Iterator[str]:
    twice = f'#include "{header}"\n' * 2
    for compiler in COMPILERS:
        command = [*compiler, *WARNINGS, "-H", "-fsyntax-only", "-"]
        result = subprocess.run(command, input=twice, text=True, capture_output=True)
        private = PRIVATE_HEADER.search(result.stderr)
        if private:
            yield f"{header}: brings in {private[1]}"
            return
        if result.returncode:
            errors = "\n".join(line for line in result.stderr.splitlines() if "error" in line)
            yield f"{header}: does not compile alone with {' '.join(compiler)}\n{errors}"


if __name__ == "__main__":
    sys.exit("\n".join(problem for header in sys.argv[1:] for problem in problems(header)) or 0)
