"""The edges into a symbol, with as little linked as that needs."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from gitrag.graph.edges import Edges, edges_of, edges_within
from gitrag.graph.families import facts_of
from gitrag.graph.naming import Located
from gitrag.graph.resolve.interface import BINDS, Edge
from gitrag.index.snapshots.code import code_facts
from gitrag.index.snapshots.snapshot import Snapshot
from gitrag.index.snapshots.words import files_with, whole_word
from gitrag.index.text import lines_of

# The other resolvers read every file of their family before they link one.
_LAZY_FAMILIES = ("python", "javascript")
_UNWRITTEN = re.compile(r"__\w+__|constructor|default|")  # names that a use need not spell out
_OF_DEFINITIONS = ("inherits", "overrides", "uses-fixture")
_COMMENTS = ("/", "*", "#", "--")
_HOLDS_NO_FUNCTION = ("interface", "type")


def edges_for_usages(snapshot: Snapshot, located: Located) -> Edges:
    """Edges that are complete for this symbol. On a cold store, those of the files that hold its name.

    A file without the name can only reach the symbol if one with it gives it another name, or hands it on
    as a value. If any does, everything is linked.
    """
    family = code_facts(snapshot).sources[located.path].language.resolver
    name = located.symbol.name.rpartition(".")[2]
    if family not in _LAZY_FAMILIES or _UNWRITTEN.fullmatch(name) or not code_facts(snapshot).is_cold:
        return edges_of(snapshot)
    paths = files_with(snapshot, [name], facts_of(snapshot, family).__contains__)
    word = re.escape(name)
    renames = re.compile(
        rf"\b{word}\s+as\s+(?!{word}\b)|(?:default(?:\s+\w+)*|export(?:s\S*)?\s*=)\s+{word}\b"
    )
    if any(renames.search(snapshot.text(path)) for path in paths):
        return edges_of(snapshot)
    edges = edges_within(snapshot, paths)
    kind = located.symbol.kind
    if kind in _HOLDS_NO_FUNCTION or (family == "python" and kind not in ("function", "method")):
        return edges
    return edges_of(snapshot) if _is_handed_on(snapshot, located, edges, paths, family) else edges


def _is_handed_on(snapshot: Snapshot, located: Located, edges: Edges, paths: list[str], family: str) -> bool:
    """Whether one of these files uses a function as a value, other than to reach an attribute of it."""
    as_value = re.compile(rf"\b{re.escape(located.symbol.name.rpartition('.')[2])}\b(?!\.)")
    # In Python, an argument goes on only through a parameter that it is bound to.
    passing = BINDS if family == "python" else "passes"
    for path in paths:
        for edge in (edge for edge in edges.written_in(path) if edge.target == located.id):
            if edge.kind == passing:
                return True
            if edge.kind == "references":
                line = "".join(lines_of(snapshot.text(path))[edge.line - 1 : edge.line])
                if family != "python" or as_value.search(line):
                    return True
    return False


def at_its_name(snapshot: Snapshot, edge: Edge, lines: Callable[[str], list[str]]) -> Edge:
    """An edge of a whole definition is at its first comment or decorator. Move it to the target's name."""
    if edge.kind not in _OF_DEFINITIONS:
        return edge
    path, _, source = edge.source.partition("::")
    symbols = code_facts(snapshot)[path].symbols
    end = next((each.end for each in symbols if (each.name, each.start) == (source, edge.line)), 0)
    name = whole_word(edge.target.partition("::")[2].rpartition(".")[2])
    for number, line in enumerate(lines(path)[edge.line - 1 : end], edge.line):
        if name.search(line) and not line.lstrip().startswith(_COMMENTS):
            return replace(edge, line=number)
    return edge
