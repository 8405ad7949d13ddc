"""The results as Markdown tables, which also read well in a terminal."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from results import Results, Row, duration, number, typical
from targets import judge, over_shelf, stall_unit

PERCENTILES = ("p50", "p99", "max")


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


def cases_of(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(row["case"] for row in rows))


def distribution(benchmark: str, results: Results) -> str:
    lines = [[row["case"], row["subject"], *(duration(row[name]) for name in PERCENTILES),
              f"{row['samples']:,}"] for row in results.rows(benchmark)]
    return markdown(["case", "", *PERCENTILES, "samples"], lines, labels=2)


def pivot(benchmark: str, cell: Callable[[Row], str], results: Results, turn: bool = False) -> str:
    """A column for each case and a row for each subject, or with `turn` the other way round."""
    across, down = ("subject", "case") if turn else ("case", "subject")
    rows = results.rows(benchmark)
    columns, lines = (list(dict.fromkeys(row[key] for row in rows)) for key in (across, down))
    cells = {(row[across], row[down]): cell(row) for row in rows}
    return markdown(["", *columns], [[line, *(cells.get((column, line), "") for column in columns)]
                                     for line in lines])


def median(row: Row) -> str:
    return number(row["value"]) if "value" in row else duration(row["p50"])


def millions_a_second(row: Row) -> str:
    return number(1e3 / typical(row))


def gigabytes_a_second(row: Row) -> str:
    side = int(row["case"].split("x")[0])
    return number(side * side * 4 / typical(row))


def frame_times(results: Results) -> str:
    columns = (("render", "no threads"), ("p99", "no threads"), ("render", "threads"),
               ("process", "threads"), ("p99", "threads"))
    return markdown(
        ["", "shelf, a change", "no threads: CPU", "p99", "threads: render thread", "process",
         "p99", "frames blocked"],
        [[case, duration(results.figure("frame render", case, "shelf")),
          *(f"{over_shelf(what, subject, [case], results):.1f}x" for what, subject in columns),
          f"{results.figure('frame blocked', case, 'threads'):.1f}%"]
         for case in cases_of(results.rows("frame render"))])


def frame_pages(results: Results) -> str:
    pages = {(row["case"], row["subject"]): row["value"] for row in results.rows("frame pages")}
    subjects = ["no threads", "threads", "no compaction"]

    def cell(case: str, subject: str) -> str:
        own = pages.get((case, subject))
        return "" if own is None else f"{own:.2f} ({own / pages[case, 'shelf']:.2f}x)"

    return markdown(["", "shelf", *subjects],
                    [[case, f"{pages[case, 'shelf']:.2f}", *(cell(case, who) for who in subjects)]
                     for case in cases_of(results.rows("frame pages"))])


def stalls(results: Results) -> str:
    unit = stall_unit(results)
    kinds = (("stalls without threads", "no threads, CPU time"),
             ("stalls with threads", "threads, CPU time"),
             ("stalls in wall time", "threads, wall time"))
    rows = results.rows(kinds[0][0])
    lines = [[title, phase, *(f"{results.figure(benchmark, size, phase) / unit:.1f}"
                              for size in cases_of(rows))]
             for benchmark, title in kinds
             for phase in dict.fromkeys(row["subject"] for row in rows)]
    return f"A unit was {duration(unit)}.\n\n{markdown(['', '', *cases_of(rows)], lines, labels=2)}"


def publications(results: Results) -> str:
    rows = {(row["case"], row["subject"]): row for row in results.rows("publish")}
    planning = {row["case"]: f"{row['value']:.0f}%" for row in results.rows("long plans")}

    def cell(case: str, subject: str, percentile: str) -> str:
        return duration(rows[case, subject][percentile]) if (case, subject) in rows else ""

    return markdown(
        ["", "p50", "futex wake", "p99", "futex wake", "samples", "within a plan"],
        [[case, *(cell(case, subject, percentile) for percentile in ("p50", "p99")
                  for subject in ("atlasgate", "futex wake")),
          f"{rows[case, 'atlasgate']['samples']:,}", planning.get(case, "")]
         for case in cases_of(results.rows("publish"))])


@dataclass
class Table:
    benchmark: str  # also its marker in the docs
    title: str
    draw: Callable[[Results], str]


def pivoted(benchmark: str, title: str, cell: Callable[[Row], str] = median,
            turn: bool = False) -> Table:
    return Table(benchmark, title, partial(pivot, benchmark, cell, turn=turn))


TABLES = [
    Table("frame render", "A render loop: time over the shelf's", frame_times),
    Table("frame pages", "A render loop: mean pages", frame_pages),
    Table("stalls without threads", "The worst frame, in units", stalls),
    Table("publish", "From the last report of 64 moves until a reader sees them", publications),
    pivoted("cache misses", "A cache at its cap: percent of frames that lack a sprite", turn=True),
    pivoted("cache re-adds", "A cache at its cap: sprites added again", turn=True),
    pivoted("batch", "Batch lookup, per sprite"),
    pivoted("single", "Single lookups, 256 to a section or lock"),
    pivoted("alone", "Single lookups, each in a section or lock of its own"),
    pivoted("sections", "An empty read section"),
    pivoted("disturbance", "Batch lookup while commits land, per sprite"),
    pivoted("scaling", "Lookups by several readers: millions a second", millions_a_second),
    pivoted("commit", "A transaction of the gate (moves of sprites)"),
    pivoted("purity", "What commits ask of the allocator and the kernel"),
    pivoted("moves", "CPU moves, end to end: GB/s", gigabytes_a_second),
    pivoted("uploads", "CPU uploads, end to end: GB/s", gigabytes_a_second),
    pivoted("mips", "Copying 2048x2048 RGBA8 and generating its mips", turn=True),
    Table("adds", "Adds", partial(distribution, "adds")),
    pivoted("producers", "Adds until visible, from several threads: time for each", turn=True),
    pivoted("memory", "Bookkeeping: bytes a sprite"),
]


def target_table(results: Results) -> str:
    return markdown(["", "target", "measured", ""], judge(results))


def everything(results: Results) -> Iterator[str]:
    """Paragraphs for the terminal."""
    yield results.hardware()
    for table in TABLES:
        if results.rows(table.benchmark):
            yield f"{table.title}\n\n{table.draw(results)}"
    if results.quick:
        yield "This was a quick run: its figures mean nothing."
    elif judge(results):
        yield f"Targets\n\n{target_table(results)}"
