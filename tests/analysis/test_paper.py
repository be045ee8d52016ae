"""What goes into a paper, compiled on a two-column page; and the page on a phone and in print."""

import re
import subprocess

import pytest
from matplotlib.font_manager import fontManager

from analysis.report.document import Estimate, Table
from analysis.report.render.markup import latex_table
from benchmarks.simulation import latin_square
from study.folder.scored_labels import record_scored_labels

# The text block of the ACL template, the narrowest in common use.
PREAMBLE = r"""\documentclass[11pt,twocolumn]{article}
\usepackage[a4paper,margin=2.5cm,columnsep=0.6cm]{geometry}
\usepackage{booktabs,graphicx}
"""
# A table that is too wide is shrunk to fit. One of ours must stay legible.
LITTLE_SHRINKING = r"\renewcommand{\resizebox}[3]{\scalebox{0.75}{#3}}"
PHONE, PRINTED = 360, 605  # CSS pixels; A4 with margins of 25 mm
TEXT_END = """cell => {
    const text = document.createRange();
    text.selectNodeContents(cell);
    return text.getBoundingClientRect().right;
}"""
OVERFLOWING = """() => [...document.querySelectorAll('body *')]
    .filter(e => !e.closest('svg > *'))
    .filter(e => e.getBoundingClientRect().right > document.documentElement.clientWidth + 1)
    .map(e => e.outerHTML.slice(0, 80))"""


@pytest.fixture
def compile_latex(require_program):
    def compile_(folder, body, program="pdflatex", preamble=""):
        source = rf"{PREAMBLE}{preamble}\begin{{document}}{body}\end{{document}}"
        (folder / "paper.tex").write_text(source, "utf-8")
        command = [require_program(program), "-interaction=nonstopmode", "-halt-on-error", "paper"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
        log = (folder / "paper.log").read_text("utf-8", "replace")
        assert re.findall("Overfull.*|Float too large.*|Missing character.*", log) == []

    return compile_


@pytest.fixture
def full_report(designed_study, answer_all, predictions, store_experiments, legivec):
    def report(language, names):
        conditions = ("seeded-dbow", "seeded-dbow:blended", "lookup", "control:seeded-dbow")
        study = designed_study(conditions=conditions, language=language, report={"names": names})
        models = dict.fromkeys(("seeded-dbow", "random-dbow", "seeded-both", "tfidf"), 0.7)
        study.write_result("predictions", predictions(models, classes=3, seeds=2))
        store_experiments(study)
        record_scored_labels(study, study.corpus())
        for worker in ("ann", "bob", "cat"):
            answer_all(study, worker, passes=worker != "cat")
        outcome = legivec("report", study.path)
        assert (outcome.code, "font" in outcome.err) == (0, False), outcome.err
        return study.report_path

    return report


@pytest.mark.parametrize(
    ("language", "name", "program", "preamble"),
    [
        ("en", "Seeded PV-DBOW (R&D, 100%)", "pdflatex", ""),
        ("ja", "辞書で初期化したPV-DBOW", "lualatex", r"\usepackage{luatexja}"),
    ],
    ids=["en", "ja"],
)
def test_a_report_fits_a_paper_a_phone_and_a_printed_page(
    full_report, compile_latex, require_program, page, language, name, program, preamble
):
    folder = full_report(language, {"seeded-dbow": name})
    tables, figures = sorted(folder.glob("tables/*.tex")), sorted(folder.glob("figures/*.pdf"))
    assert len(tables) > 15
    assert {figure.stem for figure in figures} >= {svg.stem for svg in folder.glob("figures/*.svg")} != set()
    body = [rf"\input{{tables/{table.name}}}\clearpage" for table in tables]
    body += [rf"\noindent\includegraphics[width=\linewidth]{{figures/{pdf.name}}}\par" for pdf in figures]
    body += [r"\sloppy\input{methods}\bibliographystyle{plain}\bibliography{references}"]
    compile_latex(folder, "\n".join(body), program, preamble + LITTLE_SHRINKING)
    bibtex = subprocess.run([require_program("bibtex"), "paper"], cwd=folder, capture_output=True, text=True)
    assert (bibtex.returncode, "Warning" in bibtex.stdout) == (0, False), bibtex.stdout
    works = (folder / "paper.bbl").read_text("utf-8").count(r"\bibitem")
    assert works == (folder / "references.bib").read_text("utf-8").count("@") >= 4
    shown = (folder / "tables" / "contrasts.md").read_text("utf-8").replace("&amp;", "&")
    assert f"{name} − lookup" in shown or f"lookup − {name}" in shown
    assert "seeded-dbow," in (folder / "tables" / "contrasts.csv").read_text("utf-8")

    page.goto((folder / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    for media, width in (("screen", PHONE), ("screen", 720), ("print", PRINTED)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(OVERFLOWING) == [], width
    heading, value = (
        page.locator(f"#readability table {cell}").first.evaluate(TEXT_END)
        for cell in ("th.figure", "td.figure b")
    )
    assert heading == pytest.approx(value, abs=6)


def test_long_wide_and_hostile_tables_fit(compile_latex, tmp_path):
    estimate = Estimate("−100.0", "[−100.0, 100.0]")
    labels = [
        "W" * 90,
        "posts that mention a delay in a delivery " * 4,
        r"\input{x} $^_&#%~ [a] --",
        "* 😊👍🏽→ «𝐇𝐨𝐥𝐚»",
    ]
    tables = [
        Table("wide", "Wide", ["Name", *map(str, range(20))], [["a", *["100.0"] * 20]] * 3, []),
        Table("long", "Long", ["Name", "Rate"], [[f"row {n}", estimate] for n in range(90)], []),
        Table(
            "labels", "Labels", ["One", "Two", "Rate"], [[a, a, estimate] for a in labels], [], 2, "W" * 99
        ),
        Table("headings", "Headings", ["Name", *labels], [["a", *[estimate] * 4]], []),
    ]
    written = list(map(latex_table, tables))
    compile_latex(tmp_path, r"\clearpage".join(written))
    assert "& 19 " in written[0]
    assert "row 89 " in written[1]


def test_characters_without_a_font_are_named(simulated, legivec, tmp_path, monkeypatch):
    # Which fonts are installed, and how long they take to read, must not matter.
    fonts = [font for font in fontManager.ttflist if font.name.startswith(("STIXGeneral", "Last Resort"))]
    monkeypatch.setattr(fontManager, "ttflist", fonts)
    table = simulated(latin_square(2, 4, 2), rates={"a\U00030000": 0.5, "control": 0.1})
    table.query("rank == 1").to_csv(tmp_path / "table.csv", index=False)
    outcome = legivec("report", tmp_path / "table.csv", "--out", tmp_path / "out")
    assert "show a box for \U00030000" in outcome.err
