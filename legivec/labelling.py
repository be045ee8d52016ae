"""The steps of `legivec labels`: counting votes, printing the labels and putting them in the corpus."""

import sys
from collections import Counter
from pathlib import Path

import pandas as pd

from analysis.statistics.agreement import krippendorff_alpha
from study.corpus.labels import UNRELATED, are_class_names
from study.corpus.reading import require_known_texts
from study.corpus.votes import METHODS, as_classes, labels_after
from study.errors import UserError, listed, plural
from study.folder import Study
from study.folder.results import Result
from study.folder.scored_labels import scores_are_stale
from study.io.spreadsheet import is_rounded, write_csv
from study.io.terminal import progress_bars, say, say_next
from study.store.designs import texts_by_round
from study.tasks.sentiment import SENTIMENT

_DECIDED_COLUMNS = ["text_id", "label", "confidence", "votes", "tied"]
_SET_ASIDE = {"": "tied, so set aside", UNRELATED: "unrelated, so set aside"}
_FROM_A_FILE = {"method": "", "replace": False, "counted_at": 0.0}


def label_from_own_votes(study: Study, method: str, replace: bool) -> None:
    ledger = study.ledger()
    if ledger.votes.empty and study.read_result(Result.LABELS_BEFORE_VOTES) is None:
        raise UserError("There are no votes yet. Run `legivec design --task sentiment`, or pass --votes.")
    cast = as_classes(ledger.counting_votes)
    decided = pd.DataFrame(columns=_DECIDED_COLUMNS, dtype=str) if cast.empty else METHODS[method](cast)
    counted_at = max(ledger.votes["created_at"], default=0)
    _conclude(study, cast, decided, _store_labels(study, decided, replace, method, counted_at))


def label_from_file(
    study: Study, cast: pd.DataFrame, mapping: dict[str, str], method: str, replace: bool
) -> None:
    cast = as_classes(cast, mapping)
    decided = METHODS[method](cast)
    _conclude(study, cast, decided, _store_labels(study, decided, replace))


def count_table(path: Path, cast: pd.DataFrame, mapping: dict[str, str], method: str) -> None:
    """Print the labels of a table of votes, which may hold any classes."""
    if rounded := list(filter(is_rounded, cast["text_id"].unique())):
        raise UserError(
            f"{path}: a spreadsheet has rounded the long ids ({listed(rounded, 2)}), so that texts may "
            "share one. Use the file as it was written."
        )
    if mapping or are_class_names(cast["vote"].unique()):
        cast = as_classes(cast, mapping)
    _print_labels(cast, METHODS[method](cast))
    say_next("labels", "STUDY", "--votes", path)


def _print_labels(cast: pd.DataFrame, decided: pd.DataFrame) -> None:
    write_csv(decided, sys.stdout)
    if not cast.empty:
        agreement = krippendorff_alpha(cast["text_id"], cast["vote"])
        alpha = (
            f"not defined ({agreement.undefined})" if agreement.alpha is None else f"{agreement.alpha:.3f}"
        )
        say(f"{plural(len(cast), 'vote')} on {plural(len(decided), 'text')}. Krippendorff's alpha: {alpha}.")


def _conclude(study: Study, cast: pd.DataFrame, decided: pd.DataFrame, outcomes: Counter[str]) -> None:
    _print_labels(cast, decided)
    counts = "; ".join(f"{outcome}: {count:,}" for outcome, count in outcomes.most_common())
    say(counts or "No vote counts, so no text has a label from the study's votes.")
    if not scores_are_stale(study):
        from embeddings.dictionary.of_study import find_dictionary

        # Without a dictionary there is nothing to train.
        say_next("train" if find_dictionary(study) else "design", study.path)
        return
    from embeddings.training import renew_scores

    with progress_bars() as progress:
        renew_scores(study, progress)
    say("Labels changed, so the F-scores were computed again. Run `legivec evaluate` for further seeds.")
    say_next("design", study.path)


def _store_labels(
    study: Study, decided: pd.DataFrame, replace: bool, method: str = "", counted_at: float = 0
) -> Counter[str]:
    """Store the labels, and say how many texts had each outcome.

    Give `method` and `counted_at` for the study's own votes, whose labels then follow what counts.
    """
    if study.settings.classes:
        raise UserError(f"{study.path} has classes of its own as labels, which sentiment votes cannot join.")
    corpus = study.corpus().set_index("text_id", drop=False)
    require_known_texts(decided["text_id"], corpus, "votes")
    stored = study.read_result(Result.LABELS_BEFORE_VOTES)
    record = pd.DataFrame(stored, columns=["text_id", "label", *_FROM_A_FILE]).astype(object)
    record = record.set_index("text_id")
    own = pd.concat([record["label"], corpus["label"].drop(record.index, errors="ignore")])

    texts = pd.Index(decided["text_id"])
    if method:
        # A text whose votes have all stopped counting goes back to its own label.
        asked = set().union(*texts_by_round(study.database, SENTIMENT).values())
        from_a_file = record.index[record["method"] == ""]
        texts = texts.union(corpus.index[corpus.index.isin(asked)].difference(from_a_file))
    corpus.loc[texts, "label"] = labels_after(own[texts], decided, replace)
    counted = own[texts].to_frame("label").assign(method=method, replace=replace, counted_at=counted_at)
    record = pd.concat([record.drop(texts, errors="ignore").fillna(_FROM_A_FILE), counted])
    # The record goes first: it is the only copy of the labels that are replaced.
    study.write_result(Result.LABELS_BEFORE_VOTES, record.rename_axis("text_id").reset_index())
    study.write_corpus(corpus)

    is_kept = (own[decided["text_id"]] != "") & (not replace)
    return Counter(
        "already labelled, so kept" if kept else _SET_ASIDE.get(label, label)
        for kept, label in zip(is_kept, decided["label"], strict=True)
    )
