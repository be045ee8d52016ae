"""The words in a cell of a user's lists. A score must not reach the judges, since it tells the rank.

>>> words_of_cells(["('song', 0.64)", '0.052*"ticket"'], whole_lists=False)[0]
{"('song', 0.64)": ['song'], '0.052*"ticket"': ['ticket']}
>>> words_of_cells(["rain - bus - coffee"], whole_lists=True)[0]
{'rain - bus - coffee': ['rain', 'bus', 'coffee']}
"""

import re
from collections.abc import Sequence

_DECIMAL = r"[-+]?(?:\d{0,9}[.,]\d{1,30}(?:e[-+]?\d+)?|\d{1,9}e-\d+)"
_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")
# What is left of a printout from Python, NumPy, R, JSON or gensim once the quoted words are taken out.
_PRINTOUT = re.compile(r"(?:np\.\w+|[a-z]+\(|dtype=\w+|\de[-+]?\d|[\s\d.,:*+\-()\[\]{}])*+", re.IGNORECASE)
_SCORE = rf"(?:{_DECIMAL}%?|\d{{1,3}}%)"
_SCORED = (
    re.compile(rf"[(\[]?(.+?)(?:\s?[:=,|*]\s?|\s?[(\[]|\s){_SCORE}[)\]]?"),  # music: 0.78
    re.compile(rf"[(\[]?{_SCORE}[)\]]?[\s:*,]{{1,3}}(.+)"),  # 0.78 music
    re.compile(r"(.+?)\s?\(\d+\)"),  # music (12)
    re.compile(r"(?:\d{1,3}[.)]|[-*•])\s(.+)"),  # 1. music
)
_TOPIC_NAME = re.compile(r"-?\d+_(.+_.*)")  # BERTopic's, as in 0_food_soup_lunch
_FIELD_NAME = re.compile(r"""(["'])\w+\1:""")
_BRACKETS = re.compile(r"^[\[{]([^\[{]*)[\]}]$")
_SEPARATORS = (r"(?<= )-(?= |$)", r" \+ ", r"\|", r" / ", r"[;；]", r"、|，|,(?!\d)", r"\n")
_LONGEST_CELL_WITH_A_SCORE = 300
_MOST_WORDS_IN_A_KEYPHRASE = 3


def words_of_cells(cells: Sequence[str], whole_lists: bool) -> tuple[dict[str, list[str]], str]:
    """The words in each of one condition's cells, and a few words on how they were read.

    `whole_lists` says that the condition has one cell a text, so that a cell may hold a whole list.
    A plain cell is taken apart only if most of the condition's cells look alike, so "web 2.0" stays.
    """
    printed = {cell: quoted for cell in cells if (quoted := printed_words(cell)) is not None}
    # Scores that only rise may be distances, so a tool's order stands if all its lists run one way.
    scores = {cell: _printed_scores(cell) for cell, words in printed.items() if len(words) > 1}
    is_unsorted = all(
        any(own != sorted(own, reverse=way) for own in scores.values()) for way in (True, False)
    )
    for cell, own in scores.items():
        if is_unsorted and len(own) == len(words := printed[cell]):
            printed[cell] = [words[place] for place in sorted(range(len(own)), key=lambda at: -own[at])]
    plain = [cell for cell in cells if cell and cell not in printed]
    parts = _split(plain) if whole_lists else {cell: [cell] for cell in plain}
    scored = {part: _without_score(part) for own in parts.values() for part in own}
    has_scores = _most([word != part for part, word in scored.items()])
    if has_scores:
        parts = {cell: [scored[part] for part in own] for cell, own in parts.items()}
    found = {cell: [word.strip() for word in own if word.strip()] for cell, own in (printed | parts).items()}
    remarks = {
        "each cell read as a whole list": any(len(own) > 1 for own in found.values()),
        "ordered by its scores": is_unsorted,
        "scores and brackets left out": has_scores or bool(printed),
    }
    return found | {"": []} if "" in cells else found, ", ".join(filter(remarks.get, remarks))


def printed_words(cell: str) -> list[str] | None:
    """The quoted words of a printed tuple, list or topic, or None if the cell is something else."""
    # The names of the fields in [{"word": "soup", "score": 0.9}] are no words.
    if cell.startswith("[{") and re.search(r""": ["'](?![-\d])""", cell):
        cell = _FIELD_NAME.sub("", cell)
    rest = _QUOTED.sub("", cell)
    if not (_PRINTOUT.fullmatch(rest) and (rest != cell or cell == "[]") and re.search(r"[(\[{*,]", rest)):
        return None
    words = [_unescaped(single or double) for single, double in _QUOTED.findall(cell)]
    # The scores may be in quotes too.
    unscored = [word for word in words if not re.fullmatch(_DECIMAL, word)]
    return unscored if 2 * len(unscored) <= len(words) else words


def _printed_scores(cell: str) -> list[float]:
    """They are in quotes if the cell comes from JSON."""
    rest = _QUOTED.sub(lambda word: word[0] if re.fullmatch(_DECIMAL, word[0][1:-1]) else " ", cell)
    return list(map(float, re.findall(r"-?\d+\.\d+(?:e[-+]?\d+)?|\d+e-\d+", rest)))


def _unescaped(word: str) -> str:
    if "\\" not in word:
        return word
    # Through UTF-16, since JSON writes a character beyond it as two escapes.
    decoded = word.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")
    return decoded.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _split(cells: Sequence[str]) -> dict[str, list[str]]:
    if _most([bool(_TOPIC_NAME.fullmatch(cell)) for cell in cells]):
        return {cell: cell.split("_")[1:] for cell in cells}
    for separator in map(re.compile, _SEPARATORS):
        parts = {
            cell: [part.strip() for part in separator.split(_BRACKETS.sub(r"\1", cell))] for cell in cells
        }
        if _most([_is_list(own) for own in parts.values()]):
            return parts
    return {cell: [cell] for cell in cells}


def _is_list(parts: Sequence[str]) -> bool:
    """A sentence has commas too, but longer stretches between them."""
    words = [_without_score(part).split() for part in parts if not re.fullmatch(rf"{_SCORE}[)\]]?", part)]
    return len(words) > 1 and max(map(len, words)) <= _MOST_WORDS_IN_A_KEYPHRASE


def _without_score(cell: str) -> str:
    for pattern in _SCORED if len(cell) <= _LONGEST_CELL_WITH_A_SCORE else ():
        if match := pattern.fullmatch(cell):
            return match[1].strip("'\" ")
    return cell


def _most(marks: Sequence[bool]) -> bool:
    return 2 * sum(marks) > len(marks)
