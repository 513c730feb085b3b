"""The result of a review."""

from typing import Literal

import msgspec

from gitrag.graph.select.selection import Outcome, Test
from gitrag.index.memory.rows import NoteRow

ChangeStatus = Literal["added", "removed", "edited", "renamed", "moved"]
Tested = Literal["yes", "no", "unknown"]
FILE = "file"  # the kind of a file's own row


class Span(msgspec.Struct):
    """Where a symbol or a file is on one side of the diff."""

    id: str
    path: str
    start: int
    end: int


class Caller(msgspec.Struct):
    id: str
    path: str
    line: int


class ChangeRow(msgspec.Struct):
    id: str  # the new one, unless it is removed
    status: ChangeStatus
    kind: str
    old: Span | None
    new: Span | None
    line: int  # the first that differs
    before: str = ""  # its signature
    after: str = ""
    callers: list[Caller] = []  # resolved, and in code that the diff did not touch
    possible_callers: int = 0  # how many more rest on a name or an interface
    tests: list[str] = []  # those that use it most directly
    tested: Tested | None = None  # None: it is no function of the product


class ApiChange(msgspec.Struct):
    id: str
    status: Literal["added", "removed", "changed", "renamed", "moved"]
    before: str
    after: str
    former: str = ""  # its old id, if that differs


class Problem(msgspec.Struct, frozen=True):
    kind: Literal["dangling", "call-mismatch"]
    symbol: str  # what is gone, by its old id, or the callee
    path: str
    line: int
    message: str


class Unchecked(msgspec.Struct):
    path: str
    reason: str


class Findings(msgspec.Struct):
    """The part of a review that can fail a check."""

    snapshot: str
    base: str  # the merge base
    problems: list[Problem]
    unchecked: list[Unchecked]  # changed code files in which no problem can be found


class Review(Findings):
    changes: list[ChangeRow]
    api: list[ApiChange]
    untested: list[str]  # changed functions that no test reaches
    coverage_unknown: list[str]  # those of which that is not known
    outcome: Outcome
    tests: list[Test]
    notes: list[NoteRow]
