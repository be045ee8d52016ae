"""Ranked words for each text (`design --lists`) or each topic (`--topics`), in any layout that tools write.

A table may have a row for each word, a whole list in one cell, a column for each rank, or a weight for every
word of the vocabulary. Topics may also run across the columns.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from study.corpus.storage import CORPUS_COLUMNS
from study.design.list_cells import words_of_cells
from study.design.output_tables import ID_COLUMN, OutputTable, cell_text, is_number, read_output
from study.design.wordlists import LIST_COLUMNS, MAX_WORD_CHARACTERS
from study.errors import UserError, listed
from study.io.spreadsheet import is_rounded
from study.tables import column_key
from study.text.language import Language

MAX_WORDS = 100
_TOPIC = r"(?:topic|dimension|component|cluster|factor|トピック)"
# These match a header's `column_key`.
_TOPIC_COLUMN = re.compile(rf"{_TOPIC}s?(?:id|no\.?|num|number|index|#|番号)?")
_ONE_TOPIC = re.compile(rf"(?:{_TOPIC}|t)\W?\d+\D*")
_ONE_RANK = re.compile(r"(?:top|key)?(?:word|term|rank|w|単語)?\W?\d+")
_ABOUT_WORDS = re.compile("word|term|token|phrase|representation$|単語|キーワード")
_ABOUT_IDS = re.compile(r".*(?:id|index)")
_SMALLEST_FIRST = re.compile(r".*dist(?:ance)?|[pq]\.?val(?:ue)?|yake.*")
_LEAST_VOCABULARY = 10


def read_word_lists(
    path: Path, language: Language | None = None, encoding: str | None = None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The lists, with ranks from 1 (the file's may start at 0), and how each condition was read."""
    table = read_output(path, language, encoding, ragged=True)
    if (key := table.find(ID_COLUMN)) is None or all(table.numeric[:key] + table.numeric[key + 1 :]):
        raise UserError(
            f"{path} needs {ID_COLUMN} and a column of words (found: {listed(table.names)}). docs/recipes.md "
            "has recipes for BERTopic, KeyBERT, gensim and MALLET; a matrix of scores goes to --scores."
        )
    rows, layout = _rows_of_words(table, key)
    rows = rows.rename(columns={"key": ID_COLUMN})
    rows["condition"] = rows.get("condition", path.name.partition(".")[0])
    if "rank" not in rows and rows.duplicated([ID_COLUMN, "condition"]).any():
        raise UserError(f"{path} has no column rank. Add one, or put each whole list in one cell.")
    lists = rows.assign(rank=rows.get("rank", 1))[LIST_COLUMNS]

    def refuse(faulty: pd.Series, problem: str) -> None:
        if len(rows := lists[faulty.to_numpy()]):
            raise UserError(f"{path}, line {rows.index[0]} ({listed(rows.iloc[0])}): {problem}.")

    refuse(~((lists["rank"] % 1 == 0) & lists["rank"].between(0, 10**6)), "rank is not a whole number")
    lists["rank"] = lists["rank"].astype(int)
    rounded = lists[ID_COLUMN].isin(list(filter(is_rounded, lists[ID_COLUMN].unique())))
    refuse(
        rounded & lists.duplicated(LIST_COLUMNS[:3]),
        "a spreadsheet has rounded the long ids, so that texts share one. Use the file as it was written",
    )
    lists = lists.drop_duplicates()
    refuse(lists.duplicated(LIST_COLUMNS[:3]), "this list has another word at that rank")
    lists["rank"] += lists.groupby("condition")["rank"].transform("min").eq(0)
    lists, remarks = _one_word_a_row(lists, path)
    refuse(lists.duplicated([ID_COLUMN, "condition", "word"]), "this list has that word twice")
    place = lists.groupby([ID_COLUMN, "condition"])["rank"].rank().astype(int)
    refuse(lists["rank"] != place, "an earlier rank is missing or empty, or the condition is spelt two ways")
    refuse(lists["rank"] > MAX_WORDS, f"a list has at most {MAX_WORDS} words")
    readings = {name: "; ".join(filter(None, [table.form, layout, own])) for name, own in remarks.items()}
    return lists.sort_values(LIST_COLUMNS).reset_index(drop=True), readings


def read_topic_words(path: Path, language: Language | None, encoding: str | None) -> tuple[pd.DataFrame, str]:
    """`key`, `word` and perhaps `condition`, in rank order, and how they were read."""
    table = read_output(path, language, encoding, ragged=True)
    if table.find(ID_COLUMN) is not None:
        raise UserError(f"{path} has a column {ID_COLUMN}, so it is about texts. Pass --lists or --scores.")
    keys = table.keys
    named = [place for place in range(len(keys)) if _holds_topics(table, place)]
    filled = [place for place in range(len(keys)) if not table.is_blank(place)]
    numeric = [place for place in filled if table.numeric[place]]
    wordy = [place for place in filled if not table.numeric[place]]
    across = [place for place in wordy if _ONE_TOPIC.fullmatch(keys[place])]
    is_keyed_by_topic = table.form.startswith("JSON") and len(table.first) == 1 and len(wordy) == len(keys)
    if not named and len(wordy) > 1 and (len(across) > 1 or keys[0] == "rank" or is_keyed_by_topic):
        cells = _texts(table.whole()[across or wordy])
        rows = pd.concat(pd.DataFrame({"key": table.names[at], "word": own}) for at, own in cells.items())
        layout = "a column for each topic"
    elif _is_matrix(table, named, wordy, numeric):
        rows, layout = _rows_of_weights(table, [*named, *wordy], numeric), "a weight for each topic and word"
    else:
        key = named[0] if named else _unnamed_key(table, filled, wordy)
        rows, layout = _rows_of_words(table, key)
        rows = rows.sort_values("rank", kind="stable") if "rank" in rows else rows
    return rows[rows["word"] != ""], f"{table.form}; {layout}"


def require_words(words: Sequence[str], source: object) -> None:
    """Judges must get words, and not the weights or the words' numbers in a vocabulary."""
    if too_long := [word for word in words if len(word) > MAX_WORD_CHARACTERS]:
        raise UserError(f"{source}: {listed(too_long, 1)}… is over {MAX_WORD_CHARACTERS} characters long.")
    numbers = list(filter(is_number, words))
    weighted = [word for word in words if re.search(r"\b0\.\d+\*", word)]  # as gensim prints them
    if weighted or 2 * len(numbers) > len(words):
        raise UserError(
            f"{source} gives numbers where words should be ({listed(weighted or numbers, 3)}). "
            "Put the words themselves in a column named word."
        )


def _are_numbered(table: OutputTable, places: list[int]) -> bool:
    """Whether these columns are headed like Topic 1, Topic 2, or V1, V2, or 0, 1."""
    names = [table.names[place] for place in places if not table.is_index(place)]
    return len(names) > 1 and len({re.sub(r"\d+", "#", name) for name in names}) == 1 and names[0] != ""


def _holds_topics(table: OutputTable, place: int) -> bool:
    """In a matrix, "topic" may also be a word. Its weights are then fractions, or counts that skip."""
    if not _TOPIC_COLUMN.fullmatch(table.keys[place]) or table.has_fractions(place):
        return False
    if place < 2 or len(table.names) < _LEAST_VOCABULARY or not table.numeric[place]:
        return True
    return bool((np.diff(table.numbers(table.first, [place])[:, 0]) == 1).all())


def _is_matrix(table: OutputTable, named: list[int], wordy: list[int], numeric: list[int]) -> bool:
    if len(wordy) > 1 or (named and any(_is_about_words(table, place) for place in wordy)):
        return False
    if named or len(numeric) >= _LEAST_VOCABULARY:
        return len(numeric) >= _LEAST_VOCABULARY
    has_weights = wordy == [0] and len(numeric) > 1 and all(map(table.has_fractions, numeric))
    return has_weights or _are_numbered(table, numeric)


def _is_about_words(table: OutputTable, place: int) -> bool:
    return _ABOUT_WORDS.search(table.keys[place]) is not None


def _unnamed_key(table: OutputTable, filled: list[int], wordy: list[int]) -> int:
    """The first column that does not hold the words or, in a row for each word, the rows' numbers."""
    places = [place for place in filled if not _is_about_words(table, place)]
    places = [place for place in places if [place] != wordy and place != table.find("condition", "rank")]
    if len(places) > 1 and table.is_index(places[0]) and table.first.iloc[:, places[1]].duplicated().any():
        places = places[1:] if wordy and places[1] < wordy[-1] else places
    # A grid of words under bare numbers could have its topics either way.
    is_grid = len(wordy) > 2 and any(table.names) and not any(_is_about_words(table, at) for at in wordy)
    if not places or (is_grid and not _ONE_TOPIC.fullmatch(column_key(str(table.first.iat[0, places[0]])))):
        raise UserError(
            f"{table.source} does not show where its topics are (found: {listed(table.names)}). If each row "
            "is a topic or one of its words, add a column topic. If each column is one, head them Topic 1, "
            "Topic 2 and so on."
        )
    return places[0]


def _rows_of_weights(table: OutputTable, labels: list[int], numeric: list[int]) -> pd.DataFrame:
    """From a matrix, whose words are on the side that is not numbered or else on the longer one."""
    whole = table.whole()
    label = next(iter(labels), 0 if table.is_index(0) else None)
    places = [place for place in numeric if place != label and not (place == 0 and table.is_index(place))]
    down = list(map(str, range(len(whole)))) if label is None else list(map(cell_text, whole[label]))
    weights, across = table.numbers(whole, places), [table.names[place] for place in places]
    has_words_down = label is not None and not table.numeric[label]
    if has_words_down and (_are_numbered(table, places) or len(down) > len(across)):
        weights, down, across = weights.T, across, down
    order = np.argsort(-weights, axis=1, kind="stable")
    topics, ranks = np.nonzero(np.nan_to_num(np.take_along_axis(weights, order, axis=1)))
    words = np.array(across, object)[order[topics, ranks]]
    return pd.DataFrame({"key": np.array(down, object)[topics], "word": words})


def _rows_of_words(table: OutputTable, key: int) -> tuple[pd.DataFrame, str]:
    """`key`, `word` and, where the table has them, `condition` and `rank`. A cell may still hold a list."""
    whole, names = table.whole(), table.names
    roles = {"key": key, "condition": table.find("condition", "method", "model")}
    rows = _texts(pd.DataFrame({role: whole[place] for role, place in roles.items() if place is not None}))
    for role in rows:
        if (empty := rows[role].eq("")).any():
            raise UserError(f"{table.source}, line {empty.idxmax()}: {names[roles[role] or 0]} is empty.")
    others = [place for place in whole if place not in roles.values() and names[place] not in CORPUS_COLUMNS]
    wordy = [place for place in others if not table.numeric[place]]
    ranks = [place for place in wordy if not names[place] or _ONE_RANK.fullmatch(table.keys[place])]
    if len(ranks := wordy if _are_numbered(table, wordy) else ranks) > 1:
        cells = _texts(whole[ranks + [at for at in others if at > ranks[-1] and table.is_blank(at)]])
        spread = (rows.assign(word=cells[place], rank=rank) for rank, place in enumerate(cells, 1))
        return pd.concat(spread).sort_index(kind="stable"), "a column for each rank"
    word = table.find("word", "words", "representation")
    likely = [place for place in wordy if _is_about_words(table, place)] or wordy
    if word is None and len(likely) != 1:
        raise UserError(
            f"{table.source} needs one column of words (found: {listed(names[at] for at in likely) or 'none'}"
            "). Head the one that is meant with word."
        )
    word = likely[0] if word is None else word
    lists = rows.groupby(list(rows), sort=False).ngroup()
    rows["word"], layout = _texts(whole[[word]])[word], f"words in {names[word] or f'column {word + 1}'}"
    filled = rows["word"] != ""
    if (rank := table.find("rank")) is not None:
        return rows.assign(rank=table.numbers(whole, [rank])[:, 0]), layout
    numeric = [at for at in others if table.numeric[at] and at != word and not table.is_index(at)]
    if ordering := _ordering(table, whole[filled], lists[filled], numeric):
        how, ranked = ordering
        return rows[filled].assign(rank=ranked), f"{layout}, ordered by {how}"
    return rows, layout


def _ordering(
    table: OutputTable, whole: pd.DataFrame, lists: pd.Series, numeric: list[int]
) -> tuple[str, np.ndarray] | None:
    """Which column of numbers orders each list and which way, and the ranks that it gives."""
    orders, weight = {}, table.find("weight", "score", "probability", "prob", "beta")
    for place in [weight] if weight in numeric else numeric:
        numbers = pd.Series(table.numbers(whole, [place])[:, 0])
        by_list = numbers.groupby(lists.to_numpy())
        if by_list.nunique().max() > 1 and not _ABOUT_IDS.fullmatch(table.keys[place]):
            is_rank = place != weight and (by_list.rank() - numbers).isin([0, 1]).all()
            is_distance = bool(_SMALLEST_FIRST.fullmatch(table.keys[place]))
            is_rising = is_distance or (is_rank and by_list.diff().gt(0).any())
            way = "lowest" if is_rising else "highest"
            how = f"{table.names[place] or f'column {place + 1}'}, {way} first"
            orders[how] = by_list.rank("first", is_rising, na_option="bottom").to_numpy()
    # Among several, only the one by which the file is sorted is surely meant.
    in_file = lists.groupby(lists).cumcount().to_numpy() + 1
    sorted_by = [how for how, order in orders.items() if (order == in_file).all()]
    if len(orders) > 1 and not sorted_by:
        raise UserError(
            f"{table.source} has several columns that could order its words "
            f"({listed(how.rpartition(',')[0] for how in orders)}). Head one with weight or rank."
        )
    return next(((how, orders[how]) for how in sorted_by or orders), None)


def _one_word_a_row(lists: pd.DataFrame, path: Path) -> tuple[pd.DataFrame, dict[str, str]]:
    """Scores go, a list in one cell is spread over its ranks, and blank padding is dropped."""
    parts, readings = [], {}
    for name, own in lists.groupby("condition", sort=False):
        words, readings[name] = words_of_cells(own["word"].unique().tolist(), own["rank"].max() == 1)
        spread = own.assign(word=[words[cell] for cell in own["word"].tolist()], line=own.index)
        spread = spread.reset_index(drop=True).explode("word").dropna()
        if spread.empty:
            raise UserError(f"{path}: every word of the condition {name} is empty.")
        require_words(spread["word"].unique().tolist(), path)
        if own["rank"].max() > 1 and spread.index.has_duplicates:
            raise UserError(
                f"{path}, line {spread['line'][spread.index.duplicated()].iloc[0]}: the cell holds several "
                f"words, but {name} also has ranks above 1. Give one word a row, or one list a row."
            )
        spread["rank"] += spread.groupby(level=0).cumcount().to_numpy()
        parts.append(spread.set_index("line"))
    return pd.concat(parts).astype({"word": str}), readings


def _texts(cells: pd.DataFrame) -> pd.DataFrame:
    """`cell_text` of every cell. A column of strings is converted once for each distinct value."""

    def texts(column: pd.Series) -> pd.Series:
        if pd.api.types.infer_dtype(column, skipna=False) != "string":
            return column.map(cell_text)
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        return pd.Series(distinct.map(cell_text).take(codes), column.index)

    return cells.apply(texts).astype(str)
