"""Every place where a symbol's name is written and no edge leads to it, each with the reason."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import msgspec

from gitrag.graph.edges import Edges
from gitrag.graph.naming import Located
from gitrag.graph.resolve.interface import IN_LIBRARY, NOT_FOUND
from gitrag.index.languages.facts import Symbol, path_of, symbol_id
from gitrag.index.languages.literals import TextSpan, extract_literals
from gitrag.index.snapshots.code import code_facts
from gitrag.index.snapshots.layers import FACTS, Layer, load
from gitrag.index.snapshots.snapshot import Snapshot, SourceFile
from gitrag.index.snapshots.words import files_with, whole_word
from gitrag.index.text import lines_of

Reason = Literal[
    "unexplained", "notebook", "definition", "other_symbol", "library", "comment_or_string", "docs"
]
# A line with several matches gets the first of their reasons in this order.
_ORDER = ("unexplained", "definition", "other_symbol", "library", "comment_or_string")
LITERALS = Layer("literals", FACTS.version, list[TextSpan], extract_literals)
_NEEDS_RECEIVER = ("python", "go")  # a method's name alone is never the method


class TextMatch(NamedTuple):
    path: str
    line: int
    reason: Reason


class FailedImport(msgspec.Struct, frozen=True):
    path: str
    line: int
    module: str


class _Cell(msgspec.Struct):
    cell_type: str = ""
    source: list[str] | str = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell] = []


class NameMatches:
    """The lines that hold a symbol's name, other than those in `used`."""

    def __init__(
        self,
        snapshot: Snapshot,
        located: Located,
        edges: Edges,
        used: set[tuple[str, int]],
        wanted: Callable[[str], bool],
    ) -> None:
        self._snapshot, self._located, self._edges = snapshot, located, edges
        self.name = located.symbol.name.rpartition(".")[2]
        self._family = code_facts(snapshot).sources[located.path].language.resolver
        self._pattern = whole_word(self.name)
        self._texts: dict[str, list[str]] = {}  # the lines of each file that holds the name
        self._left: dict[SourceFile, list[int]] = {}
        for source in snapshot.screen(files_with(snapshot, filter(None, [self.name]), wanted)).sources:
            lines = self._texts[source.path] = lines_of(snapshot.text(source.path))
            numbers = (
                n for n, line in enumerate(lines, 1) if self.name in line and self._pattern.search(line)
            )
            if left := [number for number in numbers if (source.path, number) not in used]:
                self._left[source] = left

    def __iter__(self) -> Iterator[TextMatch]:
        code = [source for source in self._left if source.language.role == "code"]
        literals, facts = load(self._snapshot, LITERALS, code), load(self._snapshot, FACTS, code)
        for source, numbers in self._left.items():
            reasons: Iterator[Reason]
            if source.language.role == "code":
                reasons = self._in_code(source, numbers, literals[source.path], facts[source.path].symbols)
            elif source.language.name == "notebook":
                reasons = self._in_notebook(source.path, numbers)
            else:
                reasons = ("docs" if source.language.role == "prose" else "unexplained" for _ in numbers)
            yield from (TextMatch(source.path, *pair) for pair in zip(numbers, reasons, strict=True))

    def failed_imports(self) -> list[FailedImport]:
        """Those of the files that have a match which is no known use."""
        paths = (source.path for source in self._left if source.language.resolver == self._family)
        return [
            FailedImport(path, edge.line, edge.target.removeprefix(NOT_FOUND))
            for path in paths
            for edge in self._edges.written_in(path)
            if edge.target.startswith(NOT_FOUND)
        ]

    def _in_code(
        self, source: SourceFile, numbers: list[int], literals: list[TextSpan], symbols: list[Symbol]
    ) -> Iterator[Reason]:
        lines = self._texts[source.path]
        data, starts = "\n".join(lines).encode(), [0]
        for line in lines[: numbers[-1]]:
            starts.append(starts[-1] + len(line.encode()) + 1)
        meanings = self._meanings(source)
        namesakes = [symbol for symbol in symbols[1:] if symbol.name.rpartition(".")[2] == self.name]
        for number in numbers:
            line, reasons = lines[number - 1], []
            for match in self._pattern.finditer(line):
                offset = starts[number - 1] + len(line[: match.start()].encode())
                index = bisect_right(literals, offset, key=lambda span: span.start) - 1
                if index >= 0 and offset < literals[index].end:
                    reasons.append(self._in_literal(literals[index], data))
                elif defined := next((s for s in reversed(namesakes) if s.start <= number <= s.end), None):
                    # A definition's name is the first mention of it that is code.
                    namesakes.remove(defined)
                    is_own = symbol_id(source.path, defined) == self._located.id
                    reasons.append("definition" if is_own else "other_symbol")
                else:
                    reasons.append(meanings.get(number) or self._by_syntax(source, line[: match.start()]))
            yield min(reasons, key=_ORDER.index)

    def _meanings(self, source: SourceFile) -> dict[int, Reason]:
        """The lines on which the name is known to mean something else."""
        meanings: dict[int, Reason] = {}
        trusts_types = not self._located.path.endswith(".d.ts") and not self._narrows(source.path)
        for edge in self._edges.written_in(source.path) if source.language.resolver == self._family else ():
            if edge.target == IN_LIBRARY + self.name and trusts_types:
                meanings[edge.line] = "library"
            elif path_of(edge.target) and edge.target.endswith((f".{self.name}", f"::{self.name}")):
                meanings[edge.line] = "other_symbol"
        return meanings

    def _narrows(self, path: str) -> bool:
        """Whether a file tests for the symbol's class or for the member, whatever the type says."""
        owner, name = re.escape(self._located.symbol.name.partition(".")[0]), re.escape(self.name)
        tests = re.compile(rf"\b(?:instanceof |isinstance\(.*)\b{owner}\b|['\"]{name}['\"](?: in |\))")
        return any(map(tests.search, self._texts[path]))

    def _in_literal(self, span: TextSpan, data: bytes) -> Reason:
        """A string that is the name, or a dotted path to it, may be looked up by it."""
        text = data[span.start : span.end].decode(errors="replace")
        is_lookup = span.kind == "string" and re.fullmatch(
            rf"\W?(?:[\w.:]+[.:])?{re.escape(self.name)}\W?", text
        )
        return "unexplained" if is_lookup else "comment_or_string"

    def _by_syntax(self, source: SourceFile, before: str) -> Reason:
        is_method = self._located.symbol.kind == "method" and source.language.resolver == self._family
        has_receiver = before.rstrip().endswith(".") or not before.strip()
        is_other = is_method and self._family in _NEEDS_RECEIVER and not has_receiver
        return "other_symbol" if is_other else "unexplained"

    def _in_notebook(self, path: str, numbers: list[int]) -> Iterator[Reason]:
        """A notebook's cells are not linked, so a match in its code is a use by name alone."""
        lines = self._texts[path]
        try:
            cells = msgspec.json.decode("\n".join(lines), type=_Notebook).cells
        except msgspec.DecodeError:
            cells = []
        code = {line for cell in cells if cell.cell_type == "code" for line in cell.source}
        for number in numbers:
            try:
                written = msgspec.json.decode(lines[number - 1].strip().removesuffix(","), type=str)
            except msgspec.DecodeError:
                yield "unexplained"
                continue
            is_code = written in code and self._pattern.search(written.partition("#")[0])
            yield "notebook" if is_code and self._family == "python" else "comment_or_string"
