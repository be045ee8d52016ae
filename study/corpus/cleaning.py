"""A post as its readers saw it, and what counts as a link, a handle and a copy."""

import html
import re
from html.entities import html5

from study.text.folding import fold_width, fold_width_and_case
from study.text.language import is_country

# Latin letters only, so that Japanese written right after a URL or a handle is left alone.
URL = re.compile(r"(?:https?://|(?<![a-z0-9])(?:www\.|pic\.twitter\.com/))[!#-;=?-~]+", re.IGNORECASE)
_LETTER = "A-Za-z0-9_À-ÖØ-öø-ɏＡ-Ｚａ-ｚ０-９＿"
_PRICE_OR_TIME = (
    r"[0-9０-９]{1,7}(?:[.,:/-][0-9]{1,3}){0,3}"
    rf"(?i:[ap]\.?m|[apkhx]|ish|h[0-9]{{2}}|hrs|yen|usd|eur|gbp|jpy|[ecmp][sd]?t|gmt|utc)?(?![{_LETTER}])"
)
# Bluesky and Instagram put dots in a name. After a full stop, a capital more likely starts a sentence.
_DOTTED = r"(?:(?:-[A-Za-z0-9]+){0,4}\.(?:[a-z0-9_][A-Za-z0-9_]*|[A-Z]\w*(?=\.[A-Za-z]))){0,6}"
_SERVER = r"(?:@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+){0,6})?"
HANDLE = re.compile(
    r"[@＠](?:(?<![A-Za-z0-9_].)|(?<=\b(?:RT|rt|cc|CC).)|(?<=\bvia.))"
    rf"(?!{_PRICE_OR_TIME})[{_LETTER}]+{_DOTTED}{_SERVER}"
)
_OTHER_HANDLE = re.compile(
    r"<@[!&]?\w+(?:\|[^<>]{0,80})?>"  # Discord, Slack
    r"|(?<![A-Za-z0-9_/])/?u/[A-Za-z0-9_-]{3,}"  # Reddit
    r"|(?<!\w)@[Ά-ԯ][Ά-ԯ0-9_]+"  # Greek or Cyrillic, as in a chat
    r"|(?:nostr:|@)?\bn(?:pub|profile)1[a-z0-9]{20,}"
)
_SURE_ENDING = "(?i:com|org)|net|edu|gov|info|biz|io|app|dev|xyz|social|blog|tv|fm|gg|ly|co|uk|jp|eu"
_ANY_ENDING = f"{_SURE_ENDING}|[a-z][a-z]|news|site|online|link|page|shop|store|club|art|bio|town|world"
_SHORT_NAME, _NAME = r"(?:[A-Za-z0-9-]{1,63}\.)", r"(?:[A-Za-z0-9-]{2,63}\.)"
_BARE_LINK = re.compile(
    r"(?<![A-Za-z0-9@-])(?<![A-Za-z0-9]\.)"
    rf"(?:{_SHORT_NAME}{{1,5}}(?:{_ANY_ENDING})/[!#-;=?-~]+(?<![,;:!?)])"
    rf"|(?:{_NAME}{{2,5}}(?:{_ANY_ENDING})|{_SHORT_NAME}{{1,5}}(?:{_SURE_ENDING})"
    rf"|(?!\d+\.)(?P<name>{_NAME})(?P<country>[a-z][a-z])(?!\.[a-z]))(?![A-Za-z0-9'’À-ɏ@-]))"
)
# Countries' endings that are also words, with a sentence running on.
_RUNS_ON = re.compile(r"(?:am|as|at|be|by|do|id|im|in|is|it|me|my|no|so|to|us)[ ,.]{1,3}[A-Za-z]")
_DASH = "‐-―−ー－-"
_DIGITS = re.compile(
    rf"(?:(?<![A-Za-z\d$£€¥#])|(?<=(?i:tel|fax|ph#)))(?<!\d[.,:/{_DASH}])"
    rf"[+＋]?[(（]?\d(?:[)）]?[ \xa0　./{_DASH}]?[(（]?\d){{8,30}}+(?!(?!x\d|ext)[A-Za-z%円]|[:,]\d)"
)
# With a country's code, with a trunk zero, in North America's groups, or in one piece.
_PHONE = re.compile(
    r"\+.*|\(?0(?!\d[./-]\d\d[./-](?:19|20)\d\d|\.).*|(?:1\D?)?\(?[2-9]\d\d\D{0,2}\d{3}\D?\d{4}"
    r"|\(\d{2,4}\).*|1[3-9]\d\D?\d{4}\D?\d{4}|[6-9]\d{4}\D\d{5}|[6-9]\d\d(?: \d\d){3}"
    r"|[78]\D{1,2}\d{3}\D{1,2}\d{3}\D\d\d\D\d\d|[6-9]\d\d \d{3} \d{3}"
)
_EMAIL = re.compile(
    rf"(?<![{_LETTER}.+@-])[{_LETTER}.+-]{{1,64}}[@＠](?:[{_LETTER}-]{{1,63}}\.){{1,8}}[A-Za-z]{{2,63}}"
)
_RETWEET = re.compile(r"\s*(?:rt\s*@[a-z0-9_.@-]+\s*:?\s*|rt[\s:]+)+")

# Only the tags that sites format posts with. Any other, such as <script> or <sigh>, is what someone wrote.
_BLOCKS = "p|div|blockquote|pre|ul|ol|li|h[1-6]"
_INLINE = "a|span|b|i|u|s|em|strong|del|code|sub|sup|small|font|ruby|rt|rp"
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*+\s*/?"""
_FORMATTED = re.compile(rf"<(?:br\s*/?|/(?:{_BLOCKS}|{_INLINE}))>|^<p>|\w\.<p>", re.IGNORECASE)
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE}){_ATTRIBUTES}>", re.IGNORECASE)
_LINE_BREAK = re.compile(r"</?br\s*/?>", re.IGNORECASE)
_BLOCK_TAGS = re.compile(rf"(?:</?(?:{_BLOCKS}){_ATTRIBUTES}>\s*)+", re.IGNORECASE)
_ESCAPE = re.compile(
    # Without its semicolon a name is mostly something else, as in "?a=1&copy=2".
    r"&(?:#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|(\w{2,32};)|(?:amp|lt|gt|quot)(?![\w=]))"
    r"|(?:\\u[0-9a-fA-F]{4})+"
)
# Slack's links and channels, and Discord's emoji.
_CHAT_TAG = re.compile(r"<(?:https?://[^|<>\s]+\|([^<>]+)|#C\w+\|([\w-]+)|a?(:\w+:)\d{5,})>")


def masked(text: str) -> str:
    """The text with nothing that points at a person or a page."""
    text = _OTHER_HANDLE.sub("@user", _EMAIL.sub("[email]", URL.sub("[link]", text)))
    return _DIGITS.sub(_masked_phone, HANDLE.sub("@user", _BARE_LINK.sub(_masked_link, text)))


def _masked_link(found: re.Match[str]) -> str:
    """A missing space gives "late.it was", which differs from "janedoe.it was" in starting with a word."""
    if found["country"] and _RUNS_ON.match(found.string, found.start("country")):
        from simplemma import is_known

        return found[0] if is_known(found["name"][:-1], "en") else "[link]"
    return found[0] if found["country"] and not is_country(found["country"]) else "[link]"


def _masked_phone(found: re.Match[str]) -> str:
    """The longest start of a run of numbers that is a phone number, since another number may follow it."""
    run = found[0]
    for end in reversed([group.end() for group in re.finditer(r"\d+", run)]):
        number = fold_width(run[:end])
        digits = re.sub(r"\D", "", number)
        if 9 <= len(digits) <= 15 and _PHONE.fullmatch(number) and not digits.endswith("0" * 5):
            return "[phone]" + _DIGITS.sub(_masked_phone, run[end:])
    first, space, rest = run.partition(" ")
    return first + space + _DIGITS.sub(_masked_phone, rest)


def duplicate_key(text: str) -> str:
    """Equal for copies and retweets of a text; empty if it holds only URLs and handles."""
    key = fold_width_and_case(text)
    if retweet := _RETWEET.match(key):
        key = key[retweet.end() :]
    if "/" in key or "www." in key:
        key = URL.sub("", key)
    if "@" in key:
        key = HANDLE.sub("", key)
    return "".join(key.split())


def as_displayed(text: str) -> str:
    r"""A post as its readers saw it. The result is plain text, which every page must still escape.

    Apply it once: a second time would turn the `&amp;` that someone really wrote into `&`.

    >>> as_displayed("<p>Fish &amp; chips<br>won\\u2019t do &lt;3</p>")
    'Fish & chips\nwon’t do <3'
    """
    text = _CHAT_TAG.sub(r"\1\2\3", text) if "<" in text else text
    if "<" in text and _FORMATTED.search(text):
        text = _BLOCK_TAGS.sub("\n\n", _LINE_BREAK.sub("\n", _INLINE_TAG.sub("", text))).strip()
    if "&" in text or "\\u" in text:
        text = _ESCAPE.sub(_unescaped, text)
    return text


def _unescaped(found: re.Match[str]) -> str:
    escape, name = found[0], found[1]
    if name:
        return html5.get(name, escape)
    if escape.startswith("&"):
        return html.unescape(escape)
    characters = bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", "ignore")
    return escape if min(characters, default=" ") < " " else characters
