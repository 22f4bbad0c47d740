"""Long threads, and pages whose text is in their data."""

import json
from collections.abc import Callable

_TEXT = "The wall has to dry towards the inside, so use lime."


def _indented_replies(scale: int) -> tuple[str, bytes]:
    row = '<tr class="comtr"><td indent="{}"><a class="hnuser">a</a><div class="commtext">{}</div>'
    rows = "".join(row.format(n % 50, _TEXT) for n in range(500 * scale))
    return "thread.html", f'<table class="fatitem"></table><table>{rows}</table>'.encode()


def _nested_replies(scale: int) -> tuple[str, bytes]:
    reply = f'<shreddit-comment author="a"><div slot="comment">{_TEXT}</div>'
    return "thread.html", f"<shreddit-post></shreddit-post>{reply * 400 * scale}".encode()


def _rich_text(scale: int) -> tuple[str, bytes]:
    body = [{"type": "paragraph", "children": [{"text": _TEXT}]}] * 2000 * scale
    data = json.dumps({"post": {"title": "Cellars", "body": body}})
    return "data.html", f"<html><title>Cellars</title><script>state = {data}</script>".encode()


CASES: dict[str, Callable[[int], tuple[str, bytes]]] = {
    "indented replies": _indented_replies,
    "nested replies": _nested_replies,
    "rich text in a script": _rich_text,
}
