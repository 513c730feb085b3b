"""What `rag explore` gives. It needs no numpy, so a command can start git before it loads that."""

import msgspec

from gitrag.index.memory.rows import NoteRow
from gitrag.index.search.passages import Passage


class Neighbour(msgspec.Struct):
    id: str
    line: int  # for a caller or a test, of its use; for a callee, of its definition
    subject: str  # the id of the shown symbol that it uses or is called by; empty for a test found by search
    signature: str = ""


class Origin(msgspec.Struct):
    """A commit that wrote lines of a shown symbol."""

    commit: str
    date: str
    subject: str
    symbol: str


class Exploration(msgspec.Struct):
    snapshot: str
    results: list[Passage]
    note: str = ""  # why the answer is empty or cut short
    notes: list[NoteRow] = []  # that people left on this code
    paths: list[list[str]] = []  # of calls, from one shown symbol to another
    callers: list[Neighbour] = []
    callees: list[Neighbour] = []
    tests: list[Neighbour] = []
    commits: list[Origin] = []
    omitted: dict[str, int] = {}  # for each of these lists, the rows that did not fit
