"""Source and its notes as text."""

from collections.abc import Iterator

from gitrag.cli.lines import Code, Line, Styled
from gitrag.cli.operations.show import Excerpt, Shown
from gitrag.cli.render.notes import render_notes

_HEAD = 40  # lines of source before an outline


def render_shown(shown: Shown) -> Iterator[Line]:
    waiting = shown.notes
    for excerpt in (shown, *shown.others):
        if excerpt is not shown:
            yield ""
        yield f"{excerpt.path}:{excerpt.start}-{excerpt.end}"
        here = [note for note in waiting if note.is_on(excerpt.path, excerpt.start, excerpt.end)]
        waiting = [note for note in waiting if note not in here]
        yield from render_notes(here)
        if excerpt.outline:
            yield from _outlined(excerpt)
        else:
            yield Code(excerpt.path, excerpt.start, excerpt.text)


def _outlined(excerpt: Excerpt) -> Iterator[Line]:
    """The notice is no remark: a pipe must not take part of the source for the whole."""
    lines = excerpt.text.split("\n")
    head = lines[: min(excerpt.outline[0].start - excerpt.start, _HEAD) or 1]
    yield Code(excerpt.path, excerpt.start, "\n".join(head).rstrip())
    yield ""
    yield Styled(
        f"An outline of {len(lines):,} lines follows. Show a member by its name, "
        f"or all of the source as {excerpt.path}:{excerpt.start}-{excerpt.end}",
        "faint",
    )
    yield from (f"{member.name}  {member.kind}  {member.start}-{member.end}" for member in excerpt.outline)
