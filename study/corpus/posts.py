"""The posts in a user's file: each one's full text as its readers saw it, and what else the file says."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from study.corpus.cleaning import as_displayed
from study.corpus.columns import Columns, read_text_table, role_column, text_column
from study.errors import UserError
from study.tables import column_key, find_column
from study.tables.request import MAX_CELL_CHARACTERS, Reading, reading_of
from study.text.language import Language

# Where a record holds a fuller text than its own, the fullest first.
_FULLER_TEXTS = (
    *("retweeted_status.extended_tweet.full_text", "retweeted_status.full_text", "retweeted_status.text"),
    *("note_post.text", "note_tweet.text", "extended_tweet.full_text", "full_text"),
    *("reblog.content", "selftext"),
)
_FASTTEXT_LINE = r"^__label__(\S+?)(?: ,)?\s+(.*)$"
_CODE = r'"?(?:-?\d+|pos(?:itive)?|neg(?:ative)?|neutral)"?'
_ROW_OF_CELLS = re.compile(rf"^{_CODE}[,;|](?!\d{{3}}\b(?![,;|]))\S|\D[,;|]{_CODE}$", re.IGNORECASE)
_CLOCK = r"\d\d?[:.]\d\d"
_DATE_AND_TIME = rf"\d[-/.年년] ?\d\d?[-/.月월] ?\d{{1,4}}\D{{1,10}}{_CLOCK}"
# What a chat, subtitles or a mailbox put before a message.
_STAMPED = re.compile(
    rf".{{0,30}}{_DATE_AND_TIME}|\W?\w+ \w+,? 20\d\d\D{{1,5}}{_CLOCK}"
    r"|\W{0,3}\d\d?:\d\d(?! [a-z]+ )|.{0,40}\[[^\]]{0,24}\d:\d\d[^\]]{0,8}\]"  # a time, first or in brackets
    r"|(?:[A-Z]\S* ){1,3}\W*(?:(?:Today|Yesterday) at )?\d\d?:\d\d(?: ?[AP]M)?$"  # a name and a time alone
    r"|.{1,30}\d月\d\d?日\D{0,6}\d\d?:\d\d$|<[@+]?[\w-]{2,20}> |(?:From|Subject): "
)
# A table needs clearer signs, since a bot's posts may all begin with a time.
_STAMP_AND_SENDER = re.compile(rf"\W*\d*{_DATE_AND_TIME}[^\]-]{{0,8}}[\]-] [^:]{{1,40}}: ")
# Signs of Markdown, and the share of texts that shows it. People also type stars where nothing renders them.
_MARKDOWN = {r"\]\((?:https?://|/|giphy\|)": 0.005, r"(?:^|\s)\*\*\w[^*\n]*\*\*(?:\W|$)": 0.05}
_MARKDOWN_SITES = {"subreddit", "selftext", "created_utc", "body_html"}
_HEADING_OR_SPOILER = re.compile(r"^#{1,6} +|>!(.{1,500}?)!<", re.MULTILINE)
_PLACEHOLDER = (
    r"(?i)\s*(?:[\[<][\w ]{0,30}(?:removed|deleted|omitted|unavailable|flagged)[\w ]{0,40}[\]>]"
    r"|\[(?:写真|動画|スタンプ)\]|open-ended response|<\w+/>"
    r"|(?-i:(?:[A-Z]\S* ){1,4})sent an attachment\.|(?:liked|pinned) a message\.?|joined the server\."
    r"|this (?:message|post|tweet|comment) (?:was|has been|is) (?:deleted|removed|unavailable)\.?)\s*"
)
# The types that Slack and Discord give to their own notices.
_NOTICE = r"(?:channel|group|bot)_(?:join|leave|topic|purpose|name|\w*archive|add|remove)"
_NOTICE += r"|GuildMemberJoin|Channel\w+|Recipient\w+|ThreadCreated"
_NUMBER_OR_DATE = r"\d[\d\s:/.T+Z-]*(?:[AP]M)?"
_PRINTED_BYTES = r"""b['"](?:[ -\[\]-~]|\\x[0-9a-f]{2}|\\[\\nrt'])*['"]"""
# UTF-8 that was taken for Latin-1, as in Facebook's exports (cafÃ©), or for Windows-1252 (itâ€™s).
_AS_LATIN_1 = {ord(bytes([code]).decode("cp1252", "ignore") or chr(code)): code for code in range(0x80, 0xA0)}
_NEXT_BYTE = rf"[\x80-¿{''.join(map(chr, _AS_LATIN_1))}]"
_GARBLED = rf"[\x00-\x7f]*(?:(?:[Â-ß]|[à-ï]{_NEXT_BYTE}|[ð-ô]{_NEXT_BYTE}{{2}}){_NEXT_BYTE}[\x00-\x7f]*)+"
_SAMPLE = 200


@dataclass(frozen=True)
class Posts:
    path: Path  # what messages call the file
    table: pd.DataFrame  # the file's columns
    column: str  # of the text
    texts: pd.Series
    reading: Reading

    def identified(self, column: str | None) -> pd.DataFrame:
        numbers = pd.Series(range(1, len(self.table) + 1), self.table.index).astype(str)
        ids = numbers if column is None else self.table[column].str.strip()
        return pd.DataFrame({"text_id": ids.where(ids != "", "row-" + numbers), "text": self.texts})

    def id_column(self, chosen: str | None) -> str | None:
        if column := role_column(self.table, self.path, "id", chosen, self.column):
            return column
        # Bluesky calls it uri.
        uris = (name for name in self.table if name.rpartition(".")[2] == "uri" and name.count(".") < 2)
        return next((name for name in uris if self.table[name].str.startswith("at://").all()), None)

    def placeholders(self) -> pd.Series:
        """What a program wrote in place of a post, or to say that someone joined."""
        is_notice = self.texts.str.fullmatch(_PLACEHOLDER)
        for name in {"type", "subtype"} & set(self.table):
            is_notice |= self.table[name].str.fullmatch(_NOTICE)
        return is_notice

    def private(self) -> pd.Series:
        """Mastodon's and Misskey's exports also hold direct messages, and posts for followers only."""
        prefix = self.column[: self.column.rfind(".") + 1]
        if f"{prefix}visibility" in self.table:
            hidden = ["direct", "private"] if f"{prefix}content" in self.table else ["specified", "followers"]
            return self.table[f"{prefix}visibility"].isin(hidden)
        if {"object.content", "object.to"} <= set(self.table):
            audience = self.table["object.to"] + " " + self.table.get("object.cc", "")
            return ~audience.str.contains(r"\bPublic\b")
        return pd.Series(False, self.table.index)


def source_name(source: Path | pd.DataFrame) -> Path:
    """What messages call it."""
    return source if isinstance(source, Path) else Path("the DataFrame")


def read_posts(
    source: Path | pd.DataFrame, language: Language | None, encoding: str | None, chosen: Columns
) -> Posts:
    path = source_name(source)
    table = read_text_table(source, language, encoding, chosen)
    reading = reading_of(table)
    table.attrs.clear()  # pandas would copy it at every step
    column = text_column(table, path, chosen.text, reading)
    if reading.bare_lines:
        table = _with_fasttext_labels(table, column)
    reading.dropped["second header"] = _second_headers(table) if reading.may_lack_header else 0
    table = table.iloc[reading.dropped["second header"] :]
    table = _unwrapped(table, column, reading.notes) if chosen.text else table
    texts, fuller = (table[column], []) if chosen.text else _fullest(table, column)
    _refuse_other_data(texts, path, column, reading)
    inner = table[[name for name in table if name.startswith(f"{column}.")]]
    if not reading.may_lack_header and (unread := texts.eq("") & inner.ne("").any(axis=1)).any():
        raise UserError(
            f"{path}, line {unread.idxmax()}: {column} holds a list or an object, not a text. Rewrite the "
            "file with a string there, or name the field that has the text with --text-column."
        )
    is_from_site = not _MARKDOWN_SITES.isdisjoint(name.rpartition(".")[2] for name in table)
    texts = _as_readers_saw(texts, is_from_site, reading.notes)
    reading.notes += [f"full texts from {', '.join(fuller)}"] if fuller else []
    return Posts(path, table.drop(columns=fuller), column, texts, reading)


def _as_readers_saw(texts: pd.Series, is_markdown: bool, notes: list[str]) -> pd.Series:
    """It notes each change that only some files need, as a sample of the texts shows."""
    sample = texts.iloc[:: 1 + len(texts) // (10 * _SAMPLE)]
    is_printed = sample.str.fullmatch(_PRINTED_BYTES).mean() > 0.5
    if is_printed or sample[~sample.str.isascii()].str.fullmatch(_GARBLED).mean() > 0.5:
        broken = texts[texts.str.fullmatch(_PRINTED_BYTES if is_printed else _GARBLED)]
        broken = broken.str[2:-1].str.encode("ascii").str.decode("unicode_escape") if is_printed else broken
        mended = broken.str.translate(_AS_LATIN_1).str.encode("latin-1").str.decode("utf-8", "replace")
        texts = mended.reindex(texts.index).fillna(texts)
        notes.append("characters that were encoded twice restored")
    is_markdown |= any(sample.str.contains(sign).mean() > share for sign, share in _MARKDOWN.items())
    texts = texts.str.replace(r"\r\n?", "\n", regex=True)
    is_marked_up = texts.str.contains(r"[<&\\]")
    texts[is_marked_up] = list(map(as_displayed, texts[is_marked_up].tolist()))
    notes += ["Markdown removed"] if is_markdown else []
    return _without_markdown(texts) if is_markdown else texts


def _without_markdown(texts: pd.Series) -> pd.Series:
    """A link becomes its words. The marks of a quotation or a list stay, since plain text has no others."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default")

    def rendered(text: str) -> str:
        # Line by line, so that a stray star does not pair with one in the next paragraph.
        lines = (parser.parseInline(line)[0] for line in _HEADING_OR_SPOILER.sub(r"\1", text).split("\n"))
        shown = ((part.content for part in line.children or () if part.type != "image") for line in lines)
        return "\n".join(map("".join, shown)).replace("\u200b", "").strip()

    is_marked_up = texts.str.contains(r"[*`\\]|\]\(|~~|>!|&#|(?:^|\s)_|(?:^|\n)#")
    return texts.mask(is_marked_up, texts[is_marked_up].map(rendered))


def sample_of(texts: pd.Series, size: int) -> list[str]:
    """Spread evenly over the file."""
    filled = texts[texts != ""]
    return filled.iloc[:: -(-len(filled) // size) or 1].tolist()


def _second_headers(table: pd.DataFrame) -> int:
    """Survey tools write the questions under the header, and Qualtrics adds a row of JSON with its ids."""
    objects = [2 * sum(map(_is_json, row)) > len(row) for row in table.head(3).to_numpy()]
    if any(objects) and not objects[-1]:
        return objects.index(True) + 1
    if min(table.shape) < 2:
        return 0
    first, below = table.iloc[0], table.iloc[1:_SAMPLE]
    counts = {name: below[name].str.fullmatch(_NUMBER_OR_DATE).sum() for name in below}
    numeric = [name for name, count in counts.items() if 2 < count == below[name].ne("").sum()]
    above_numbers = set(first[numeric])
    if any(re.search(r"[^\W\d].*\w[?？]$", cell) for cell in above_numbers):
        return 1
    if any(re.search(r"\d", cell) for cell in above_numbers):
        return 0
    repeats_name = any(
        column_key(cell) == column_key(name) and cell not in set(below[name]) for name, cell in first.items()
    )
    # Questions differ from each other, unlike the words for a missing value.
    has_questions = sum(len(cell) > len("null") for cell in above_numbers) > 1
    whole = [name for name in numeric if counts[name] == len(below)]
    lacks_respondent = len(whole) > 3 and whole[0] == table.columns[0] and above_numbers == {""}
    return int(repeats_name or has_questions or lacks_respondent)


def _with_fasttext_labels(table: pd.DataFrame, column: str) -> pd.DataFrame:
    if table.empty or not table[column].str.startswith("__label__").all():
        return table
    parts = table[column].str.extract(_FASTTEXT_LINE).fillna("")
    return table.assign(**{"label": parts[0], column: parts[1]})


def _unwrapped(table: pd.DataFrame, column: str, notes: list[str]) -> pd.DataFrame:
    """YouTube wraps a thread's first comment and not its replies, so the same fields lie at two depths."""
    for deeper in (name for name in table if name.endswith(f".{column}") and name not in _FULLER_TEXTS):
        wrapper, is_wrapped = deeper.removesuffix(column), table[deeper] != ""
        if table[column][is_wrapped].eq("").all():
            inner = {name: name.removeprefix(wrapper) for name in table if name.startswith(wrapper)}
            own = {to: table[name].where(is_wrapped, table.get(to, "")) for name, to in inner.items()}
            notes.append(f"texts also from {deeper}")
            return table.drop(columns=list(inner)).assign(**own)
    return table


def _fullest(table: pd.DataFrame, column: str) -> tuple[pd.Series, list[str]]:
    prefix = column[: column.rfind(".") + 1]
    texts, used = table[column], []
    if column == f"{prefix}selftext" and f"{prefix}title" in table:  # many of Reddit's posts are only a title
        texts = texts.where(texts != "", table[f"{prefix}title"])
    for name in reversed(_FULLER_TEXTS):
        if (found := find_column(table, [prefix + name])) and found != column:
            texts = table[found].where(table[found] != "", texts)
            used.append(found)
    return texts, used


def _refuse_other_data(texts: pd.Series, path: Path, column: str, reading: Reading) -> None:
    if (too_long := texts.str.len() > MAX_CELL_CHARACTERS).any():
        raise UserError(
            f"{path}, line {too_long.idxmax()}: a text is longer than {MAX_CELL_CHARACTERS:,} characters."
        )
    sample = sample_of(texts, _SAMPLE)
    if 2 * sum(map(_is_json, sample)) > len(sample):
        raise UserError(
            f"{path}: the column {column} holds JSON objects or lists, not texts. Pass another "
            "--text-column, or save them as a .jsonl file and name the field, as in --text-column data.text."
        )
    lines = [line.replace("\u200f", "") for text in sample for line in text.splitlines()[:_SAMPLE]]
    sign, share = (_STAMPED, 0.1) if reading.bare_texts else (_STAMP_AND_SENDER, 0.5)
    if len(stamped := list(filter(sign.match, lines))) > max(1, share * len(lines)):
        raise UserError(
            f"{path} looks like a chat log, whose times and senders judges must not see: {stamped[0][:80]}\n"
            "Put the messages alone in a table's column `text`. docs/corpus.md#a-chat-log has a recipe."
        )
    if reading.bare_lines and len(list(filter(_ROW_OF_CELLS.search, sample))) > max(1, 0.9 * len(sample)):
        raise UserError(
            f"{path} looks like a table without a header, not like one text per line: {sample[0][:80]}\n"
            "Pass the columns by number, as in --text-column 3 --label-column 2."
        )


def _is_json(text: str) -> bool:
    # Also as Python prints them, and also when cut short.
    return re.match(r"""\s*(?:\[\s*)?\{\s*(["'])[^"'\n]+\1\s*:|\[(["']).*?\2, ?["']""", text) is not None
