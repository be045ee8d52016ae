"""The data to publish: a report's inputs, without anything that identifies a worker, and their datasheet."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from analysis.report import inputs as files
from analysis.report import public
from analysis.report.document import Table
from analysis.report.inputs import ReportInputs
from analysis.report.measures.measure import Record
from analysis.report.render import to_json
from analysis.report.render.markup import markdown_methods, markdown_table, markdown_text
from analysis.report.wording import ReportWording, report_language
from analysis.report.writeup import WriteUp
from analysis.statistics.judgments import validate_table, worker_numbers
from study.errors import UserError, listed, plural
from study.folder import Study
from study.io.files import Content, write_outputs
from study.io.spreadsheet import write_csv
from study.io.terminal import say
from study.records import Source, Status
from study.store.model_judges import PLATFORM as MODEL_PLATFORM
from templates import bare_environment

# Whoever withdrew, or never took part as a worker, did not agree to publication.
_WITHDRAWN = (Status.RETURNED, Status.ABSENT)


def write_release(study: Study, folder: Path, ids_only: bool, lang: str | None) -> None:
    """Write the release, and say what its owner should know before publishing it."""
    language, private = report_language(lang, study.language), files.study_inputs(study)
    inputs = _anonymised(private, ids_only)
    withdrawn = len(private.judgments) - len(inputs.judgments)
    rows = [(*key, seen.text) for key, seen in inputs.shown.items() if not seen.words]
    shown = pd.DataFrame(rows, columns=["rounds", "text_id", "text"], dtype=str)
    # An id has a second row only if it was shown differently in another round.
    texts = shown.groupby(["text_id", "text"], as_index=False)["rounds"].agg(" ".join)
    quoting = set(shown.loc[shown["text"] != "", "rounds"])
    unmasked = sorted(quoting.intersection(inputs.unmasked_rounds))

    tables = {files.JUDGMENTS_FILE: inputs.judgments}
    tables[files.TEXTS_FILE] = texts if quoting else texts.drop(columns="text")
    tables |= {files.VOTES_FILE: inputs.votes} if len(inputs.votes) else {}
    contents: dict[str, Content] = {name: partial(write_csv, table) for name, table in tables.items()}
    contents[files.RELEASE_FILE] = _release_file(inputs)
    facts = {"has_texts": bool(quoting), "withdrawn": withdrawn, "unmasked": unmasked}
    contents["README.md"] = _datasheet(inputs, ReportWording(language, inputs.settings.names), facts)
    write_outputs(folder, contents, writer="release")

    count = plural(texts["text_id"].nunique(), "text id" if ids_only else "text")
    say(f"Wrote {plural(len(inputs.judgments), 'judgment')} and {count} to {folder}.")
    if inputs.reported_texts:
        say(f"Left out {plural(len(inputs.reported_texts), 'text')} that judges reported as offensive.")
    if withdrawn:
        say(f"Left out {plural(withdrawn, 'judgment')} by workers who withdrew or are unknown to Prolific.")
    if unmasked:
        say(
            f"Round {listed(unmasked)} ran with design.mask off, so the texts may hold handles and "
            "addresses. --ids-only omits them."
        )
    say(f"Before you publish, fill in the passages in square brackets in {folder / 'README.md'}.")


def _anonymised(inputs: ReportInputs, ids_only: bool) -> ReportInputs:
    """The inputs as they may be published. Recoding changes no figure."""
    given, votes, withdrew = inputs.judgments, inputs.votes, inputs.judgments["status"].isin(_WITHDRAWN)
    table = given[~withdrew]
    if table.empty and votes.empty:
        raise UserError("This study has no judgments yet, so there is nothing to release.")
    # In a round of votes, whoever has none that counts may have withdrawn, and is in no figure.
    of_votes = inputs.sittings[~inputs.sittings["design_id"].isin([str(one.id) for one in inputs.designs])]
    doubtful = _pairs(given[withdrew], "worker") | _pairs(of_votes, "worker")
    gone = doubtful - _pairs(table, "worker") - _pairs(votes, "worker")
    sittings = inputs.sittings[~inputs.sittings.set_index(["design_id", "worker"]).index.isin(gone)]
    codes = _worker_codes(sittings, table)
    table = table.assign(worker=table["worker"].astype(str).map(codes), item_id=_screen_codes(table))
    table["seconds"] = table["seconds"].round(1)
    # Stored order is the order of answering, which a platform's records would match.
    order = ["source", "design_id", "text_id", "condition", "worker", "rank", "word"]
    judged = _pairs(table, "text_id") | _pairs(votes, "text_id")
    shown = {key: seen for key, seen in sorted(inputs.shown.items()) if key in judged}
    return replace(
        inputs,
        study=None,
        judgments=validate_table(table.sort_values(order)),
        sittings=sittings.assign(worker=sittings["worker"].map(codes)).sort_values(["worker", "design_id"]),
        votes=votes.assign(worker=votes["worker"].map(codes)).sort_values(["text_id", "worker"]),
        shown={key: seen._replace(text="") if ids_only else seen for key, seen in shown.items()},
    )


def _pairs(rows: pd.DataFrame, column: str) -> set[tuple[str, str]]:
    """Each round with the values of a column in it."""
    return set(rows[["design_id", column]].drop_duplicates().astype(str).itertuples(index=False, name=None))


def _worker_codes(sittings: pd.DataFrame, table: pd.DataFrame) -> dict[str, str]:
    """Numbered in an order that comes from their answers, and not from their names or their arrival."""
    places = pd.Series(worker_numbers(table), index=table["worker"].to_numpy()).groupby(level=0).first()
    ordered = sittings.assign(place=sittings["worker"].map(places))
    ordered = ordered.sort_values(["place", *sittings.columns.drop("worker")]).drop_duplicates("worker")
    codes = {}
    for source, workers in ordered.groupby("source")["worker"]:
        kind = "worker" if source == Source.HUMAN else source
        for number, worker in enumerate(workers, 1):
            # `legivec judge` and `preview` name their workers after the model, which readers need to know.
            is_named = source == Source.MODEL and worker.startswith(f"{MODEL_PLATFORM}:")
            codes[worker] = worker if is_named else f"{kind}-{number:0{len(str(len(workers)))}}"
    return codes


def _screen_codes(table: pd.DataFrame) -> pd.Series:
    """Item ids went to the platforms, whose files would tie a code to a worker through them."""
    firsts = table.sort_values(["design_id", "text_id", "condition"])["item_id"].unique()
    return table["item_id"].astype(str).map({item_id: f"screen-{n}" for n, item_id in enumerate(firsts, 1)})


def _release_file(inputs: ReportInputs) -> str:
    def columns(table: pd.DataFrame) -> dict[str, list]:
        return table.astype(object).where(table.notna(), None).to_dict("list")

    stored = {
        "format": files.RELEASE_FORMAT,
        "name": inputs.name,
        "settings": public.allowed(dict(inputs.settings), public.SETTINGS["report"]),
        "study": inputs.facts,
        "rounds": inputs.designs,
        "dimensions": [(*key, seen.words) for key, seen in inputs.shown.items() if seen.words],
        "withheld_texts": sorted(inputs.reported_texts),
        "workers": columns(inputs.sittings),
        "results": {result: columns(table) for result, table in inputs.results.items()},
    }
    return to_json(stored, indent=None)


def _datasheet(released: ReportInputs, wording: ReportWording, facts: Record) -> str:
    document = WriteUp(released).document(wording)
    template = bare_environment().get_template("report/datasheet.md")
    return template.render(
        facts,
        wording=wording,
        say=lambda *sentences: markdown_text(wording.sentences(sentences)),
        released=released,
        document=document,
        summary=markdown_table(document.summary) if document.summary else "",
        rounds=markdown_table(_rounds_table(released, wording)),
        methods=markdown_methods(document),
    )


def _rounds_table(released: ReportInputs, wording: ReportWording) -> Table:
    rows, flagged = [], _pairs(released.sittings[released.sittings["flags"] != ""], "worker")
    rounds = released.judgments.groupby(["design_id", "source", "task"], observed=True)
    for (round_, source, task), own in rounds:
        workers = _pairs(own, "worker")
        counts = len(workers), len(workers & flagged), len(own), (own["excluded"] == 0).sum()
        rows.append([round_, wording.term(source), task, *(f"{count:,}" for count in counts)])
    header = wording.each("Round", "Source", "Task", "Workers", "Flagged", "Judgments", "Counted")
    return Table("rounds", wording("Judgments in this release"), header, rows, [], labels=3)
