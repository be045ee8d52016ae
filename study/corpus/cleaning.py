"""What counts as a URL, a handle and a duplicate. Models, judges and the split all rely on these."""

import re

from study.text.folding import fold_width_and_case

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
    r"|(?:nostr:|@)?\bn(?:pub|profile)1[a-z0-9]{20,}"
)
_BARE_LINK = re.compile(
    r"(?<![A-Za-z0-9.@-])(?:[a-z0-9-]{1,63}\.){1,4}(?:com|net|org|app|social|co|ly|me|be|jp|tv|io)/[!#-;=?-~]+"
)
_EMAIL = re.compile(r"(?<![\w.+@-])[\w.+-]{1,64}@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,63}", re.ASCII)
_RETWEET = re.compile(r"\s*(?:rt\s*@[a-z0-9_.@-]+\s*:?\s*|rt[\s:]+)+")


def masked(text: str) -> str:
    """The text with nothing that points at a person or a page."""
    text = _EMAIL.sub("[email]", _BARE_LINK.sub("[link]", URL.sub("[link]", text)))
    return HANDLE.sub("@user", _OTHER_HANDLE.sub("@user", text))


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
