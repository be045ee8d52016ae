"""Writing concepts.html, concepts.csv and details.csv."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from analysis.concepts.differences import FALSE_DISCOVERY_RATE, TREND
from analysis.concepts.findings import Findings
from study.io.files import write_text
from study.io.spreadsheet import write_csv
from templates import environment

PAGE = "concepts.html"
_MAIN_COLUMNS = ["group", "concept", "share", "difference", "p_adjusted"]
_SHARES = [
    "share",
    "share_low",
    "share_high",
    "share_of_rest",
    "difference",
    "difference_low",
    "difference_high",
]
_WIDTH, _HEIGHT = 240, 70  # of a trend's chart
_FEW_GROUPS = 6


@dataclass(frozen=True)
class Heading:
    """What the page says about where its figures come from."""

    study: str
    method: str
    most_per_kind: int
    language: str
    direction_of: Callable[[str], str]


def write_files(findings: Findings, heading: Heading, folder: Path) -> None:
    differences = findings.differences
    names, first_later = differences.groups.names, differences.first_later
    page = (
        environment("concepts", heading.language)
        .get_template("concepts/page.html")
        .render(
            heading=heading,
            findings=findings,
            differences=differences,
            sections=[
                (group, findings.sides(group, 6 if len(differences.compared) <= _FEW_GROUPS else 3))
                for group in differences.compared
            ],
            trends=findings.sides(TREND, 6),
            chart=partial(_chart, starts=differences.groups.starts),
            rate=FALSE_DISCOVERY_RATE,
        )
    )
    table = findings.named_table("" if first_later is None else f"from {names[first_later]}")
    table[_SHARES] = table[_SHARES].round(6)
    write_csv(table.loc[~table["trend"], _MAIN_COLUMNS], folder / "concepts.csv")
    details = ["group", "trend", "concept", "kind", "posts", "mentions", *_SHARES, "p", "p_adjusted"]
    write_csv(table[details].astype({"trend": int}), folder / "details.csv")
    write_text(folder / PAGE, page)


def _chart(line: pd.DataFrame, starts: pd.DatetimeIndex) -> dict[str, object]:
    """SVG points for a concept's share by period, and for the band of its intervals. The axis starts at 0."""
    days = (starts[line["group"].to_numpy()] - starts[0]).days.to_numpy()
    x = _WIDTH * (days - days[0]) / (days[-1] - days[0])
    # A period of a few posts has a wide interval, which must not flatten the line.
    top = min(line["share_high"].max(), 1.5 * line["share"].max())

    def points(column: str) -> list[str]:
        y = _HEIGHT * (1 - (line[column] / top).clip(upper=1))
        return [f"{across:.1f},{down:.1f}" for across, down in zip(x, y, strict=True)]

    band = [*points("share_high"), *reversed(points("share_low"))]
    return {
        "line": " ".join(points("share")),
        "band": " ".join(band),
        "top": top,
        "box": f"0 0 {_WIDTH} {_HEIGHT}",
    }
