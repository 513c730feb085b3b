"""Notes as text, on their own or beside an answer."""

import textwrap
from collections.abc import Iterable, Iterator

from gitrag.index.memory.rows import NoteRow

_STATES = {"current": "", "changed": "  [the code has changed since]", "missing": "  [the code is not here]"}


def byline(author: str, time: str) -> str:
    return f"{author.partition(' <')[0]}, {time[:10]}"


def render_notes(rows: Iterable[NoteRow]) -> Iterator[str]:
    for row in rows:
        yield f"note {row.id} on {row.target}  ({byline(row.author, row.time)}){_STATES[row.state]}"
        yield textwrap.indent(row.text, "    ")
        for text in row.conflicts:
            yield "  conflicts with:\n" + textwrap.indent(text, "    ")
