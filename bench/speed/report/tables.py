"""The results as Markdown tables, which also read well in a terminal."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from results import Results, Row, duration, number, typical
from targets import judge

PERCENTILES = ("p50", "p99", "p99.9", "max")


def markdown(header: list[str], rows: list[list[str]], labels: int = 1) -> str:
    """The first `labels` columns are aligned left, and the rest right."""
    widths = [max(3, *map(len, column)) for column in zip(header, *rows)]
    rule = ["-" * width if at < labels else "-" * (width - 1) + ":"
            for at, width in enumerate(widths)]

    def line(cells: list[str]) -> str:
        padded = (cell.ljust(width) if at < labels else cell.rjust(width)
                  for at, (cell, width) in enumerate(zip(cells, widths)))
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [header, rule, *rows]))


def distribution(rows: list[Row]) -> str:
    lines = [[row["case"], row["subject"], *(duration(row[name]) for name in PERCENTILES),
              f"{row['samples']:,}"] for row in rows if "samples" in row]
    return markdown(["case", "", *PERCENTILES, "samples"], lines, labels=2)


def pivot(rows: list[Row], cell: Callable[[Row], str]) -> str:
    """A column for each case and a row for each subject."""
    cases = list(dict.fromkeys(row["case"] for row in rows))
    cells = {(row["case"], row["subject"]): cell(row) for row in rows}
    return markdown(["", *cases], [[subject, *(cells.get((case, subject), "") for case in cases)]
                                   for subject in dict.fromkeys(row["subject"] for row in rows)])


def median(row: Row) -> str:
    return number(row["value"]) if "value" in row else duration(row["p50"])


def millions_a_second(row: Row) -> str:
    return number(1e3 / typical(row))


def gigabytes_a_second(row: Row) -> str:
    side = int(row["case"].split("x")[0])
    return number(side * side * 4 / typical(row))


@dataclass
class Table:
    benchmark: str
    title: str
    summary: str = ""  # what the cells of its short form are, if it has one
    cell: Callable[[Row], str] = median

    def short(self, results: Results) -> str:
        rows = results.rows(self.benchmark)
        return pivot(rows, self.cell) if self.summary else distribution(rows)


TABLES = [
    Table("purity", "What commits ask of the allocator and the kernel", "counts"),
    Table("commit", "Commit, call to return (moves of sprites)"),
    Table("transaction", "The rest of the transaction", "medians"),
    Table("publish", "From the last report of 64 moves until a reader sees them"),
    Table("batch", "Batch lookup, per sprite", "medians"),
    Table("single", "Single lookup", "medians"),
    Table("disturbance", "Batch lookup while commits land, per sprite", "medians"),
    Table("scaling", "Lookups by several readers", "millions a second", millions_a_second),
    Table("moves", "CPU moves, end to end, per sprite", "GB/s", gigabytes_a_second),
    Table("uploads", "CPU uploads, end to end, per sprite", "GB/s", gigabytes_a_second),
    Table("adds", "Adds"),
    Table("add rate", "Adds until visible, in bursts", "millions a second", millions_a_second),
    Table("memory", "Bookkeeping", "bytes a sprite"),
]


def target_table(results: Results) -> str:
    return markdown(["", "target", "measured", ""], judge(results))


def everything(results: Results) -> Iterator[str]:
    """Paragraphs for the terminal: each table in full, in short where that adds something."""
    yield results.hardware()
    for table in TABLES:
        rows = results.rows(table.benchmark)
        if any("samples" in row for row in rows):
            yield f"{table.title}\n{distribution(rows)}"
        if any("value" in row or table.cell is not median for row in rows):
            yield f"{table.title}: {table.summary}\n{table.short(results)}"
    if results.quick:
        yield "This was a quick run: its figures mean nothing."
    if judge(results):
        yield f"Targets\n{target_table(results)}"
