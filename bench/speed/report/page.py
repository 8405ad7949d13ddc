"""Renews the figures in the docs: whatever stands between `<!-- NAME -->` and `<!-- end -->`."""

import re
from pathlib import Path

from plot import latency_plot
from results import Results
from tables import TABLES, target_table
from targets import check_complete

BLOCK = re.compile(r"(<!-- ([a-z -]+) -->\n)(.*?)(<!-- end -->)", re.DOTALL)


def scaling_block(results: Results, table: str, old: str) -> str:
    """Scaling names its own machine, and a run on fewer cores does not replace it."""
    readers = [int(count) for count in re.findall(r"(\d+) readers", old)]
    if max(readers, default=0) > results.machine["cores"]:
        return old
    return f"On {results.hardware()}:\n\n{table}\n"


def renew(docs: Path, results: Results) -> None:
    missing = [table.benchmark for table in TABLES if not results.rows(table.benchmark)]
    if results.quick or missing:
        lack = "is quick" if results.quick else f"lacks {', '.join(missing)}"
        raise ValueError(f"the docs need a full run, and this one {lack}")
    check_complete(results)
    blocks = {table.benchmark: table.draw(results) for table in TABLES}
    blocks["machine"] = f"The figures on this page are from one run on {results.hardware()}."
    blocks["targets"] = target_table(results)

    def fill(block: re.Match[str]) -> str:
        opening, name, old, closing = block.groups()
        if name == "scaling":
            return opening + scaling_block(results, blocks[name], old) + closing
        return f"{opening}{blocks[name]}\n{closing}"

    page = docs / "performance.md"
    renewed, plot = BLOCK.sub(fill, page.read_text()), latency_plot(results)
    page.write_text(renewed)
    (docs / "latency.svg").write_text(plot)
