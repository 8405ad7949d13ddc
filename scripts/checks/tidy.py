"""Usage: tidy.py BUILD_FOLDER SOURCE...

Runs clang-tidy once on each source, in parallel. (By itself it runs once for every target that
compiles the file.) A source outside the build is checked as a user of the public headers, and
one for Windows alone as MinGW would compile it.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

FOR_WINDOWS = re.compile(r"windows|d3d11")
# cmocka.h is the only header that comes from this system.
MINGW = ["--target=x86_64-w64-mingw32", "-idirafter", "/usr/include", "-Idocs/examples/gpu"]


def write_database(build: Path, sources: list[Path], folder: Path) -> None:
    known = {
        Path(entry["directory"], entry["file"]).resolve(): entry
        for entry in json.loads((build / "compile_commands.json").read_text())
    }
    flags = ["-D_GNU_SOURCE", "-Iinclude", "-Isrc", "-Itests"]

    def outside(source: Path, *more: str) -> dict[str, object]:
        arguments = ["cc", *flags, *more, str(source)]
        return {"directory": os.getcwd(), "file": str(source), "arguments": arguments}

    entries = [
        outside(source, *MINGW)
        if FOR_WINDOWS.search(os.path.relpath(source))
        else known.get(source.resolve()) or outside(source)
        for source in sources
    ]
    (folder / "compile_commands.json").write_text(json.dumps(entries))


def findings(database: str, source: Path) -> list[str]:
    command = ["clang-tidy", "--quiet", "-p", database, "--extra-arg=-w", str(source)]
    result = subprocess.run(command, text=True, capture_output=True)
    if result.returncode == 0:
        return []
    return re.split(r"(?m)^(?=\S+: error: )", result.stdout or result.stderr or f"{source} failed")


def main(build: Path, sources: list[Path]) -> str:
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(os.cpu_count()) as pool:
        write_database(build, sources, Path(database))
        found = pool.map(lambda source: findings(database, source), sources)
        # A finding in a header comes from every source that includes it.
        return "".join(dict.fromkeys(chain.from_iterable(found)))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]]) or 0)
