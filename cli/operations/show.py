"""The source of symbols, files and ranges of lines, with the notes on it."""

import re
from collections.abc import Sequence
from typing import Annotated

import msgspec
from msgspec import Meta

from gitrag.cli.operations.arguments import Revision
from gitrag.graph.naming import definitions, find_file, find_symbol
from gitrag.index.errors import RagError
from gitrag.index.memory.rows import NoteRow
from gitrag.index.memory.shown import notes_on
from gitrag.index.snapshots.code import code_facts
from gitrag.index.snapshots.snapshot import Snapshot
from gitrag.index.snapshots.workspace import Workspace
from gitrag.index.text import lines_of

_RANGE = re.compile(r"(.+):(\d{1,12})-(\d{1,12})", re.DOTALL)
_LONG_CLASS = 300  # lines
_FUNCTIONS = ("function", "method")


class Member(msgspec.Struct):
    name: str  # qualified
    kind: str
    start: int
    end: int


class Excerpt(msgspec.Struct):
    path: str
    start: int
    end: int
    text: str
    outline: list[Member]  # of a very long class; `text` is whole all the same


class Shown(Excerpt):
    """The first excerpt that was asked for, and then the others."""

    snapshot: str
    others: list[Excerpt]
    notes: list[NoteRow]


def show(
    workspace: Workspace,
    symbol: Annotated[Sequence[str], Meta(min_length=1, description="Symbols, files or path:start-end")],
    rev: Revision = None,
) -> Shown:
    """The source of symbols, files or ranges of lines, with the notes on it."""
    snapshot = workspace.snapshot(rev)
    first, *others = [_excerpt(snapshot, target) for target in dict.fromkeys(symbol)]
    notes = notes_on(snapshot, [(one.path, one.start, one.end) for one in (first, *others)])
    return Shown(first.path, first.start, first.end, first.text, first.outline, snapshot.label, others, notes)


def _excerpt(snapshot: Snapshot, target: str) -> Excerpt:
    path, start, end, name = _place(snapshot, target)
    lines = lines_of(snapshot.text(path))
    if end is not None and not 1 <= start <= min(end, max(len(lines), 1)):
        raise RagError(
            f"{path} has lines 1 to {len(lines)}. Give a range within them, the lower number first."
        )
    shown = lines[start - 1 : end]
    outline = _outline(snapshot, path, name) if name and len(shown) > _LONG_CLASS else []
    return Excerpt(path, start, start + max(len(shown) - 1, 0), "\n".join(shown), outline)


def _outline(snapshot: Snapshot, path: str, name: str) -> list[Member]:
    """The members of a class, or of any other symbol that is no function and holds several."""
    symbols = code_facts(snapshot)[path].symbols
    holders = {n for n, each in enumerate(symbols) if each.name == name and each.kind not in _FUNCTIONS}
    members = [Member(s.name, s.kind, s.start, s.end) for s in symbols if s.parent in holders]
    return members if sum(member.kind in (*_FUNCTIONS, "class") for member in members) > 1 else []


def _place(snapshot: Snapshot, target: str) -> tuple[str, int, int | None, str]:
    """A path, the first and last line, and the name of the symbol if the target is one."""
    if span := _RANGE.fullmatch(target):
        return find_file(snapshot, span[1]) or span[1], int(span[2]), int(span[3]), ""
    file, _, line = target.rpartition(":")
    if line.isdecimal() and (path := find_file(snapshot, file)) and path not in code_facts(snapshot):
        return path, int(line[:12]), int(line[:12]), ""
    if (target in snapshot.files or "." in target or "/" in target) and (path := find_file(snapshot, target)):
        return path, 1, None, ""
    located = find_symbol(snapshot, target)
    spans = [found.symbol for found in definitions(snapshot, located.id)]
    return located.path, spans[0].start, spans[-1].end, located.symbol.name
