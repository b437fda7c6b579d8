"""What issues, pull requests, releases and gists share: who wrote it, when, and how it was received."""

from typing import Any

from forage.markdown.posts import nested
from forage.markdown.spans import facts
from forage.markdown.writer import Writer
from forage.readers import _posts

_ROLES = ("OWNER", "MEMBER", "COLLABORATOR")
_REACTIONS = {"+1": "👍", "-1": "👎", "heart": "❤️", "hooray": "🎉", "rocket": "🚀", "confused": "😕"}


def login(user: Any) -> str:
    """GitHub sends null for a deleted account, and itself calls it ghost."""
    return str(user["login"]) if user else "ghost"


def writer(post: Any) -> str:
    role = post.get("author_association")
    return login(post.get("user")) + (f" ({role.lower()})" if role in _ROLES else "")


def day(timestamp: str | None) -> str:
    return (timestamp or "")[:10]


def reactions(post: Any) -> str:
    counts = post.get("reactions") or {}
    return " ".join(f"{sign} {counts[name]}" for name, sign in _REACTIONS.items() if counts.get(name))


def add_comment(page: Writer, comment: Any, anchor: str) -> None:
    heading = facts(f"Comment by {writer(comment)}", day(comment.get("created_at")), reactions(comment))
    with _posts.post(page, heading, login(comment.get("user")), f"{anchor}-{comment.get('id')}"):
        page.add(nested(comment["body"] or "", 2))
