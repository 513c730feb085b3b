"""How one symbol reaches another, and what breaks if one changes."""

from itertools import islice
from typing import Annotated

import msgspec

from gitrag.cli.operations.arguments import Revision, SymbolName
from gitrag.graph import walks
from gitrag.graph.edges import edges_of
from gitrag.graph.naming import Located, definitions, find_file, find_symbol
from gitrag.graph.resolve.interface import Confidence, Edge
from gitrag.graph.select.change import supposed_change
from gitrag.graph.select.selection import Outcome, Test, select
from gitrag.index.languages.facts import path_of
from gitrag.index.memory.rows import NoteRow
from gitrag.index.memory.shown import notes_on
from gitrag.index.snapshots.code import code_facts
from gitrag.index.snapshots.snapshot import Snapshot
from gitrag.index.snapshots.workspace import Workspace
from gitrag.index.text import lines_of

_ENDS = 8
_WIDTH = 160
Positive = Annotated[int, msgspec.Meta(ge=1)]


class CallStep(msgspec.Struct):
    id: str
    line: int  # of its call to the next step; for the last step, of its definition
    kind: str  # of the edge to the next step
    confidence: Confidence


class Implementation(msgspec.Struct):
    id: str
    path: list[CallStep]  # from it to the target; empty if there is none


class Dispatch(msgspec.Struct):
    """A call on a path that any of several implementations may take."""

    caller: str
    line: int
    method: str  # of the interface or the base class
    implementations: list[Implementation]


class DynamicCall(msgspec.Struct):
    id: str
    line: int
    text: str


class Trace(msgspec.Struct):
    snapshot: str
    source: str
    target: str
    paths: list[list[CallStep]]
    more: bool = False  # there are further paths of this length
    dispatches: list[Dispatch] = []
    # The rest is filled in when there is no path.
    dynamic_calls: list[DynamicCall] = []  # that the source reaches, nearest first
    source_ends_at: list[str] = []  # the symbols that make those, or without any, the last that it calls
    target_starts_at: list[str] = []
    reverse: list[CallStep] = []  # a path from the target to the source


class Dependent(msgspec.Struct):
    id: str
    depth: int
    via: str  # what it depends on
    kind: str
    line: int
    confidence: Confidence  # of the whole way from the symbol


class Impact(msgspec.Struct):
    snapshot: str
    symbol: str
    dependents: list[Dependent]
    more: bool  # the limit cut the dependents short
    total_dependents: int  # whatever the limit
    resolved_dependents: int  # of those
    outcome: Outcome
    tests: list[Test]
    selected: int  # in single tests, as is `total`
    total: int
    notes: list[NoteRow] = []  # that people left on it, and on its direct dependents


def _with_parts(snapshot: Snapshot, located: Located) -> list[str]:
    """A symbol's id, then those of all that it contains."""
    prefix = f"{located.symbol.name}." if located.symbol.name else ""
    inner = (s for s in code_facts(snapshot)[located.path].symbols if s.name.startswith(prefix))
    return list(dict.fromkeys([located.id, *(Located(located.path, symbol).id for symbol in inner)]))


def _endpoints(snapshot: Snapshot, located: Located) -> list[str]:
    return [located.id] if located.symbol.kind in ("function", "method") else _with_parts(snapshot, located)


def _steps(snapshot: Snapshot, path: list[Edge], alone: str) -> list[CallStep]:
    last = path[-1].target if path else alone
    line = next((found.symbol.start for found in definitions(snapshot, last)), 1)
    return [
        *(CallStep(e.source, e.line, e.kind, e.confidence) for e in path),
        CallStep(last, line, "", "resolved"),
    ]


def _dispatch(snapshot: Snapshot, call: Edge, goals: list[str]) -> Dispatch:
    implementations = []
    for identifier in sorted(edges_of(snapshot).implementations(call.target)):
        onward = walks.call_paths(snapshot, [identifier], goals, 1)
        implementations.append(
            Implementation(identifier, _steps(snapshot, onward[0], identifier) if onward else [])
        )
    return Dispatch(call.source, call.line, call.target, implementations)


def trace(
    workspace: Workspace, source: SymbolName, target: SymbolName, top: Positive = 5, rev: Revision = None
) -> Trace:
    """The shortest call paths from one symbol to another."""
    snapshot = workspace.snapshot(rev)
    start, goal = find_symbol(snapshot, source), find_symbol(snapshot, target)
    goals = _endpoints(snapshot, goal)
    starts = [identifier for identifier in _endpoints(snapshot, start) if identifier not in goals] or [
        goal.id
    ]
    paths = walks.call_paths(snapshot, starts, goals, top + 1)
    result = Trace(snapshot.label, start.id, goal.id, [], len(paths) > top)
    result.paths = [_steps(snapshot, path, goal.id) for path in paths[:top]]
    result.dispatches = [_dispatch(snapshot, edge, goals) for edge in walks.dispatches(snapshot, paths[:top])]
    if not paths:
        for caller, line in islice(walks.dynamic_calls(snapshot, starts), _ENDS):
            text = lines_of(snapshot.text(path_of(caller)))[line - 1].strip()
            result.dynamic_calls.append(DynamicCall(caller, line, text[:_WIDTH]))
        callers = list(dict.fromkeys(call.id for call in result.dynamic_calls))
        result.source_ends_at = callers or walks.call_ends(snapshot, starts, forward=True)[:_ENDS]
        result.target_starts_at = walks.call_ends(snapshot, goals, forward=False)[:_ENDS]
        for path in walks.call_paths(snapshot, goals, starts, 1):
            result.reverse = _steps(snapshot, path, start.id)
    return result


def impact(
    workspace: Workspace,
    symbol: SymbolName,
    depth: Positive | None = None,
    top: Positive = 500,
    rev: Revision = None,
) -> Impact:
    """What depends on a symbol or file, by depth, and the tests that a change to it would select."""
    snapshot = workspace.snapshot(rev)
    path = find_file(snapshot, symbol) if "/" in symbol or "." in symbol else None
    if path and path not in code_facts(snapshot):
        identifiers, found = [path], []
    else:
        identifiers = _with_parts(snapshot, find_symbol(snapshot, symbol))
        found = walks.dependents(snapshot, identifiers, depth)
    rows = [
        Dependent(
            edge.source, level, edge.target, edge.kind, edge.line, "resolved" if certain else "possible"
        )
        for edge, level, certain in found[:top]
    ]
    selection = select(supposed_change(snapshot, identifiers))
    spans = [(at.path, at.symbol.start, at.symbol.end) for at in definitions(snapshot, identifiers[0])]
    uses = [(path_of(row.id), row.line, row.line) for row in rows if row.depth == 1]
    notes = notes_on(snapshot, (spans or [(identifiers[0], 1, 2**31)]) + uses)
    counts = len(found), sum(each.certain for each in found)
    return Impact(
        snapshot.label,
        identifiers[0],
        rows,
        len(found) > top,
        *counts,
        selection.outcome,
        selection.tests,
        selection.selected.tests,
        selection.total.tests,
        notes,
    )
