"""What the two searches for problems share: which files can be checked, and by which checker."""

from collections.abc import Iterable

from gitrag.graph.links import resolver_of
from gitrag.graph.resolve.interface import Checker
from gitrag.index.languages.headers.model import Header
from gitrag.index.snapshots.code import code_facts
from gitrag.index.snapshots.headers import headers_of
from gitrag.index.snapshots.snapshot import Snapshot
from gitrag.index.snapshots.words import files_with

_FAMILIES = ("python", "javascript", "go", "rust", "jvm")


def family_of(snapshot: Snapshot, path: str) -> str:
    """The resolver that can check a file; empty if there is none."""
    source = code_facts(snapshot).sources.get(path)
    return source.language.resolver if source and source.language.resolver in _FAMILIES else ""


def checker_of(snapshot: Snapshot, family: str) -> Checker:
    return snapshot.remember(("checker", family), lambda: resolver_of(snapshot, family).checker())


def files_to_check(snapshot: Snapshot, family: str, words: set[str], changed: Iterable[str]) -> list[str]:
    """The files of a family that changed or hold one of these words, unless they have a syntax error."""

    def is_member(path: str) -> bool:
        return family_of(snapshot, path) == family

    paths = sorted({*files_with(snapshot, words, is_member), *filter(is_member, changed)})
    code_facts(snapshot).load(paths)
    return [path for path in paths if not code_facts(snapshot)[path].problem]


def headers_by_id(snapshot: Snapshot, identifier: str) -> list[Header]:
    path, _, name = identifier.partition("::")
    return headers_of(snapshot, path).definitions.get(name, [])


def may_gain_members(snapshot: Snapshot, classes: Iterable[str]) -> bool:
    """Whether an annotation or a macro on one of these classes, or on a field, may write code for it."""
    for identifier in classes:
        path, _, name = identifier.partition("::")
        symbols = code_facts(snapshot)[path].symbols
        fields = (s.name for s in symbols if s.kind == "field" and s.name.rpartition(".")[0] == name)
        if any(h.implicit for each in (name, *fields) for h in headers_by_id(snapshot, f"{path}::{each}")):
            return True
    return False
