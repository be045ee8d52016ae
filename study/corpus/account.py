"""What `init` says about the files that it read, so that a misreading shows before anything is trained."""

from collections.abc import Mapping
from pathlib import Path

from study.corpus.posts import sample_of
from study.corpus.reading import Corpus, UnlabelledTally, look_rounded
from study.errors import listed, plural

_SHOWN_CHARACTERS = 160
_MOST_COUNTS = 12


def describe_corpus(corpus: Corpus, path: Path) -> list[str]:
    table = corpus.table
    roles = ", ".join(f"{role} = {name}" for role, name in vars(corpus.columns).items() if name)
    dropped = f" ({_counts(corpus.dropped)})" if corpus.dropped else ""
    lines = [f"Read {path} as {corpus.reading}.", f"Columns: {roles}"]
    if corpus.fuller_columns:
        lines.append(f"Full texts, where a row has one: {', '.join(corpus.fuller_columns)}")
    if unused := [name for name in corpus.other_columns if name != corpus.columns.label]:
        lines.append(f"Unused columns, kept with the corpus and hidden from judges: {listed(unused, 20)}")
    lines.append(f"Kept {plural(len(table), 'row')}, dropped {corpus.dropped.total():,}{dropped}.")
    if look_rounded(ids := sample_of(table["text_id"], 1000)):
        lines.append(
            f"Warning: a spreadsheet has rounded the long ids ({listed(ids[:2])}), so they no longer name "
            "the original posts. To keep them, use the original file or import the id column as text."
        )
    if copies := table["copy_of"].ne("").sum():
        lines.append(f"Copies and retweets: {copies:,}; each counts as one text with its original.")
    if table["label"].ne("").any():
        lines.append(f"Labels: {_counts(table['label'].replace('', 'unlabelled').value_counts().to_dict())}")
    else:
        lines.append("No labels, so the F-scores will be left out. --label-column names a column of them.")
    lines += [f"Split: {_counts(table['split'].value_counts().to_dict())}", "Texts as stored:"]
    shown = table.iloc[sorted({0, len(table) // 2, len(table) - 1})]
    return lines + [f"  {row.text_id[:40]}: {_one_line(row.text)}" for row in shown.itertuples()]


def describe_unlabelled(tally: UnlabelledTally) -> list[str]:
    lines = [f"Read {path} as {reading}." for path, reading in tally.readings.items()]
    return [*lines, f"Unlabelled texts: {_counts(tally.texts)}"] if lines else []


def _one_line(text: str) -> str:
    line = text.replace("\n", " ⏎ ")
    return line if len(line) <= _SHOWN_CHARACTERS else line[:_SHOWN_CHARACTERS] + "…"


def _counts(counts: Mapping[str, int]) -> str:
    shown = [f"{name[:40]} {count:,}" for name, count in counts.items()]
    rest = [f"and {len(shown) - _MOST_COUNTS:,} more"] if len(shown) > _MOST_COUNTS else []
    return ", ".join(shown[:_MOST_COUNTS] + rest) or "none"
