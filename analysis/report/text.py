"""Users' text, made safe to stand in a cell or a label."""

from study.io.terminal import plain


def one_line(text: object) -> str:
    return plain(" ".join(str(text).split()))
