"""Usage: pin_layout.py HEADER...

Prints tests/abi/pinned.c: static assertions of the headers' offsets, sizes and constants.
"""

import re
import subprocess
import sys
from collections.abc import Iterator

PREAMBLE = """\
/* What compiled programs rely on and abidiff can miss: the order of members, and the values of
 * macros. Written by scripts/check-abi --renew; it holds on every 64-bit platform. */
#include "pin.h"
"""
RECORD = re.compile(r"^ +0 \| struct (ag_\w+)\n(.*?)\[sizeof=(\d+)", re.MULTILINE | re.DOTALL)
MEMBER = re.compile(r"^ *(\d+) \|   \S.* (\w+)$", re.MULTILINE)
CONSTANT = re.compile(r"^#define (AG_(?!API|VERSION_)\w+) (.+)$", re.MULTILINE)
# The library owns an event's memory, so it can grow without a struct_size.
GROWS_UNSIZED = ["ag_event"]


def clang(*arguments: str) -> str:
    return subprocess.check_output(["clang", "-xc", *arguments], text=True)


def pins(header: str) -> Iterator[str]:
    """Yields one paragraph for each struct, and one for each constant."""
    layouts = clang("-fsyntax-only", "-Xclang", "-fdump-record-layouts-complete", header)
    for name, body, size in RECORD.findall(layouts):
        members = MEMBER.findall(body)
        grows = members[0][1] == "struct_size" or name in GROWS_UNSIZED
        lines = [f"PIN_OFFSET({name}, {member}, {offset});" for offset, member in members]
        yield "\n".join(["", f"PIN_{'LEAST_' if grows else ''}SIZE({name}, {size});", *lines])
    for name, value in sorted(CONSTANT.findall(clang("-E", "-dM", header))):
        yield f"PIN_VALUE({name}, {value});"


def main(headers: list[str]) -> None:
    """The first header is the core's; each other one is there only if its companion was built."""
    print(PREAMBLE)
    core = list(pins(headers[0]))
    for header in headers:
        name = header.rsplit("/", 1)[-1]
        own = core if header == headers[0] else [pin for pin in pins(header) if pin not in core]
        own = sorted(own, key=lambda pin: pin.startswith("\n"))
        text = "\n".join([f'#include "atlasgate/{name}"', "", *own]).replace("\n\n\n", "\n\n")
        if header == headers[0]:
            print(text)
        elif own:
            print(f"\n#ifdef HAVE_{name[:-2].upper()}\n{text}\n#endif")


if __name__ == "__main__":
    main(sys.argv[1:])
