"""Which concepts set groups of posts apart: the page that an analyst sends on, and its tables."""

from functools import partial

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

from analysis.concepts.differences import FALSE_DISCOVERY_RATE, TREND, WORD_RATE
from analysis.concepts.findings import SAMPLE, Finding, GroupFindings
from study.io.files import Content
from study.io.spreadsheet import write_csv
from templates import environment

PAGE = "concepts.html"
_MAIN_COLUMNS = ["group", "concept", "share", "difference", "p_adjusted", "words"]
_FEW_GROUPS = 6
_THIN = 0.25  # of the posts of an average period


def concept_files(findings: GroupFindings, language: str, **facts: object) -> dict[str, Content]:
    """`facts` are what the page says of the study and the method."""
    differences = findings.differences
    most = 6 if len(differences.compared) <= _FEW_GROUPS else 3
    template = environment("concepts", language).get_template("concepts/page.html")
    page = template.render(
        facts=facts,
        findings=findings,
        differences=differences,
        sections=[(group, findings.sides(group, most)) for group in differences.compared],
        trends=findings.sides(TREND, 6),
        chart=partial(trend_chart, findings),
        rate=FALSE_DISCOVERY_RATE,
        word_rate=WORD_RATE,
        word_sample=SAMPLE,
    )
    later = differences.first_later
    table = findings.named_table("" if later is None else f"from {differences.groups.names[later]}")
    shares = [column for column in table if column.startswith(("share", "difference"))]
    table[shares] = table[shares].round(6)
    figures = ["posts", "mentions", *shares, "p", "p_adjusted"]
    table = table.astype({"trend": int})
    concepts, words = table[~table["is_word"]], table[table["is_word"]].rename(columns={"concept": "word"})
    return {
        PAGE: page,
        "concepts.csv": partial(write_csv, concepts.loc[concepts["trend"] == 0, _MAIN_COLUMNS]),
        "details.csv": partial(write_csv, concepts[["group", "trend", "concept", "kind", *figures, "words"]]),
        "words.csv": partial(write_csv, words[["group", "trend", "word", *figures]]),
    }


def trend_chart(findings: GroupFindings, finding: Finding) -> dict[str, object]:
    """A concept's share by period with its interval, as SVG points from 0 to 100. The axis starts at 0.

    A thin period is drawn together with the nearest one that is not, on the same side of the trend's middle.
    """
    table, first_later = findings.table, findings.differences.first_later
    periods = table[(table["concept"] == finding.row.concept) & (table["group"] != TREND)]
    starts = pd.DatetimeIndex(findings.differences.groups.starts)[periods["group"].to_numpy()]
    days, posts = (starts - starts[0]).days.to_numpy(), periods["posts"].to_numpy()
    is_later = periods["group"].to_numpy() >= first_later
    largest = periods.groupby(is_later)["posts"].transform("max").to_numpy()
    is_host = (is_later[:, None] == is_later) & (posts >= np.minimum(_THIN * posts.mean(), largest))
    hosts = np.where(is_host, np.abs(days[:, None] - days), np.inf).argmin(axis=1)
    drawn = periods[["mentions", "posts"]].groupby(days[hosts]).sum()
    low, high = proportion_confint(drawn["mentions"], drawn["posts"], method="wilson")
    x, middle = 100 * drawn.index / days[-1], 50 * (days[~is_later][-1] + days[is_later][0]) / days[-1]
    top = high.max()

    def y(share: float) -> str:
        return f"{100 * (1 - share / top):.1f}"

    def points(shares: np.ndarray) -> list[str]:
        return [f"{across:.1f},{y(share)}" for across, share in zip(x, shares, strict=True)]

    return {
        "line": " ".join(points(drawn["mentions"] / drawn["posts"])),
        "band": " ".join([*points(high), *reversed(points(low))]),
        "compared": f"M0,{y(finding.row.share_of_rest)}H{middle:.1f}V{y(finding.row.share)}H100",
        "top": top,
    }
