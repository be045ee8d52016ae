"""How X, Mastodon and Bluesky pack the posts that they hand out."""

import re
from pathlib import Path
from typing import Any

from study.errors import UserError

X_ASSIGNMENT = re.compile(r"\s*(?:window\.YTD|Grailbird\.data)\.[\w.]+\s*=\s*")
"""What stands before the JSON in the files of an X archive."""

POSTS_IN_ARCHIVE = re.compile(r"(?:^|/)(?:tweets?(?:-part\d+|/\d{4}_\d\d)?\.js|outbox\.json)$")

# X has renamed tweets to posts, and its TypeScript kit writes camel case.
_X_NAMES = {
    "tweets": ("tweets", "posts"),
    "note_tweet": ("note_tweet", "note_post", "noteTweet", "notePost"),
    "referenced_tweets": ("referenced_tweets", "referenced_posts", "referencedTweets", "referencedPosts"),
}
X_REFERENCES = {"includes", *_X_NAMES["referenced_tweets"]}
"""An object with one of these may hold a retweet that is cut short."""

BLUESKY_HEADER = re.compile(rb".\xa2eroots", re.DOTALL)


def complete_retweets(page: dict[str, Any]) -> None:
    """A page from X's API v2 cuts a retweet short, and holds the original apart under `includes`."""
    try:
        originals = {post["id"]: post for post in _field(page.get("includes", {}), "tweets") or ()}
        posts = page.get("data", page)
        for post in posts if isinstance(posts, list) else [posts]:
            for other in _field(post, "referenced_tweets") or ():
                if other["type"] in ("retweeted", "reposted"):
                    original = originals.get(other["id"], other)
                    post["retweeted_status"] = {
                        "text": (_field(original, "note_tweet") or original).get("text")
                    }
    except (AttributeError, KeyError, TypeError):
        return  # some other JSON that uses the same names


def _field(record: dict[str, Any], name: str) -> Any:
    return next(filter(None, map(record.get, _X_NAMES[name])), None)


def bluesky_posts(data: bytes, path: Path) -> list[dict[str, Any]]:
    """The posts in the .car file that Bluesky exports, oldest first."""
    import libipld

    try:
        _, blocks = libipld.decode_car(data)
        posts = [
            {
                "id": libipld.encode_cid(cid),
                "text": str(block["text"]),
                "createdAt": str(block.get("createdAt", "")),
                "langs": " ".join(block.get("langs", ())),
            }
            for cid, block in blocks.items()
            if isinstance(block, dict) and block.get("$type") == "app.bsky.feed.post"
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is not a whole Bluesky repository ({error}).") from error
    return sorted(posts, key=lambda post: post["createdAt"])
