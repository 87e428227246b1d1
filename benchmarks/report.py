"""Figures in, Markdown out.

A figure that was not measured is NaN. It passes through arithmetic and prints as a dash, so the
code that reports a whole run also reports a part of one.
"""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass


class Figures(dict):
    """Numbers by (subject, name), such as ("arena", "nano-astar"). Times are in seconds.

    Each file has its own. One that it lacks is looked up among those of the whole `run`.
    """

    def __init__(self, run=None):
        self.run = {} if run is None else run

    def __missing__(self, key):
        return self.run.get(key, math.nan)

    def subjects(self, *names):
        """The subjects that have any of these figures, in the order measured."""
        return list(dict.fromkeys(subject for subject, name in self if name in names))


@dataclass
class Table:
    title: str
    header: list
    rows: list
    note: str = ""

    def markdown(self):
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        rule = ["-" * width for width in widths]
        lines = [
            "| " + " | ".join(map(str.ljust, row, widths)) + " |"
            for row in (self.header, rule, *self.rows)
        ]
        return "\n\n".join(filter(None, [f"### {self.title}", "\n".join(lines), self.note]))


@dataclass
class Target:
    """A limit on `summary(values)` or, without a summary, on the worst of the values."""

    name: str
    values: list
    at_least: float | None = None
    at_most: float | None = None
    unit: str = "x"
    summary: Callable | None = None

    def row(self):
        is_floor = self.at_least is not None
        limit = self.at_least if is_floor else self.at_most
        goal = f"at {'least' if is_floor else 'most'} {limit:,g}{self.unit}"
        values = measured(self.values)
        if not values:
            return [self.name, goal, "-", "not measured"]
        value = (self.summary or (min if is_floor else max))(values)
        verdict = "met" if (value >= limit if is_floor else value <= limit) else "MISSED"
        if len(values) < len(self.values):
            verdict += f" (on {len(values)} of {len(self.values)})"
        return [self.name, goal, number(value, self.unit), verdict]


@dataclass
class Comparison:
    """One figure over another, on each subject. The target, if any, is for the geometric mean."""

    title: str
    figure: str
    yardstick: str
    at_most: float | None = None


def compare(title, figures, subjects, comparisons, note=""):
    """A table with a row for each comparison, and then their targets."""
    rows, targets = [], []
    for each in comparisons:
        times = {
            name: (figures[name, each.figure], figures[name, each.yardstick]) for name in subjects
        }
        ratios = {name: time / yardstick for name, (time, yardstick) in times.items()}
        if complete := [name for name in subjects if not math.isnan(ratios[name])]:
            means = [*map(geometric_mean, zip(*map(times.get, complete), strict=True))]
            worst = max(complete, key=ratios.get)
            worst_cell = f"{ratio(ratios[worst])} on {worst}"
            rows.append([each.title, *map(duration, means), ratio(means[0] / means[1]), worst_cell])
        if each.at_most is not None:
            targets.append(
                Target(each.title, [*ratios.values()], at_most=each.at_most, summary=geometric_mean)
            )
    return [
        Table(title, ["Comparison", "Time", "Yardstick", "Ratio", "Worst"], rows, note),
        *targets,
    ]


def markdown(entries):
    """The tables that have rows, then one table of all the targets."""
    tables = [entry for entry in entries if isinstance(entry, Table)]
    targets = [entry.row() for entry in entries if isinstance(entry, Target)]
    tables.append(Table("Targets", ["Figure", "Target", "Measured", "Verdict"], targets))
    return "\n\n".join(table.markdown() for table in tables if table.rows)


def measured(values):
    return [value for value in values if not math.isnan(value)]


def geometric_mean(values):
    return statistics.geometric_mean(measured(values) or [math.nan])


def number(value, unit=""):
    """Two decimals at most, fewer as the value grows, and never an exponent."""
    if math.isnan(value):
        return "-"
    decimals = 0 if value >= 100 else 1 if value >= 10 else 2
    return f"{value:,.{decimals}f}{unit}"


def ratio(value):
    return number(value, "x")


def duration(seconds):
    if seconds >= 1:
        return number(seconds, " s")
    if seconds >= 1e-3:
        return number(seconds * 1e3, " ms")
    return number(seconds * 1e6, " us")
