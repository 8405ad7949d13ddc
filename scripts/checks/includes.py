"""Usage: includes.py FILE...   (from the repository's root)

Checks that each folder of src/ includes only what the architecture allows it.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder may include the public headers, the folders named here, and what those may include.
MAY_USE: dict[str, list[str]] = {
    "platform": [],
    "base": ["platform"],
    "sync": ["base"],
    "mapping": ["sync"],
    "gate": ["mapping"],
    "layout": ["base"],
    "pixels": ["base"],
    "cache": ["mapping"],
    "trace": ["base"],
    "settings": ["pixels"],
    "outbox": ["sync"],
    "requests": ["cache", "layout", "pixels"],
    "space": ["gate", "layout", "outbox", "settings"],
    "jobs": ["space"],
    "upkeep": ["space", "cache"],
    "pump": ["requests", "jobs", "upkeep", "trace"],
    "api": ["pump"],
    "backend": ["sync"],
    "jemalloc": ["base"],
    "cli": ["trace"],
}

# The only folders that may include these outside headers.
CONFINED = {
    r"urcu|ck_": ["sync"],
    r"linux/|sanitizer/": ["platform"],
    r"jemalloc/": ["jemalloc"],
    r"vulkan/|GL|EGL/|KHR/|SDL3/": ["backend", "cli"],
    r"d3d11\.h": ["backend", "cli"],
    r"png\.h|jansson\.h": ["cli"],
}

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def reach(folder: str) -> set[str]:
    return {folder}.union(*map(reach, MAY_USE[folder]))


def allows(path: Path, header: str) -> bool:
    folder = path.parts[1]
    for base in (path.parent, Path("src")):
        target = Path(os.path.normpath(base / header))
        if target.is_file():
            return target.parts[0] == "src" and target.parts[1] in reach(folder)
    return all(folder in folders for name, folders in CONFINED.items() if re.match(name, header))


def problems(path: Path) -> Iterator[str]:
    folder = path.parts[1]
    if folder not in MAY_USE:
        yield f"{path}: src/{folder} is not in the table of folders"
        return
    for number, line in enumerate(path.read_text().splitlines(), 1):
        include = INCLUDE.match(line)
        if include and not allows(path, include[1]):
            yield f"{path}:{number}: src/{folder} may not include {include[1]}"


if __name__ == "__main__":
    paths = [path for path in map(Path, sys.argv[1:]) if path.parts[0] == "src"]
    sys.exit("\n".join(problem for path in paths for problem in problems(path)) or 0)
