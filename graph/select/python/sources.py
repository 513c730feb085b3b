"""A snapshot's Python files: scanned all at once, and parsed only when they are asked for."""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property

from packaging.utils import canonicalize_name

from gitrag.graph.resolve.python.projects import projects_of
from gitrag.graph.select.manifests.kinds import ecosystem_of
from gitrag.graph.select.manifests.python import provides
from gitrag.graph.select.python.imports import ImportTable
from gitrag.graph.select.python.third_party import is_standard, is_well_known
from gitrag.graph.select.symlinks import link_targets
from gitrag.index.git.entries import SYMLINK
from gitrag.index.languages.mentions import IMPORT
from gitrag.index.languages.python.usage.extract import extract_usage
from gitrag.index.languages.python.usage.facts import Definition, Import, Usage
from gitrag.index.languages.python.usage.scan import Scan, scan, words_of
from gitrag.index.paths import folder_of, folders_above, is_test_code, joined, name_of, relative_to
from gitrag.index.snapshots.layers import FACTS, Layer, load
from gitrag.index.snapshots.snapshot import Snapshot
from gitrag.index.text import decoded

SCAN = Layer("python scan", FACTS.version, Scan, scan)
USAGE = Layer("python usage", FACTS.version, Usage, extract_usage)
_PACKAGE = re.compile(r"""(?:^|["'])[ \t]*([A-Za-z][\w.-]*)(?=[ \t]*(?:$|["'\[<>=~!;@#]))""", re.MULTILINE)
_FILE_NAME = re.compile(r"[^*/]+\.[^*/]+")
_BESIDE_THE_PRODUCT = re.compile(r"docs?|examples?|benchmarks?|setup\.py|noxfile\.py")


def scans_of(snapshot: Snapshot) -> dict[str, Scan]:
    def read() -> dict[str, Scan]:
        sources = snapshot.screen_all("code").sources
        return load(snapshot, SCAN, [source for source in sources if source.language.name == "python"])

    return snapshot.remember("python scans", read)


def skipped_files(snapshot: Snapshot) -> list[str]:
    """Python files that are too large, excluded or secret. They can still be imported."""
    skipped = snapshot.screen_all("code").skipped
    return [path for path in skipped if path.endswith(".py") and snapshot.files[path].mode != SYMLINK]


class ParsedFile:
    """For a changed file, `definitions` and `imports` are those of both versions."""

    def __init__(self, path: str, current: Usage, earlier: Usage) -> None:
        self.path, self.current, self.earlier = path, current, earlier
        self.definitions = current.definitions + earlier.definitions
        self.imports = list(dict.fromkeys(current.imports + earlier.imports))
        self.named: dict[str, list[Definition]] = {}
        self.members: dict[str, list[Definition]] = {}  # by the name of their class; "" for the module
        everywhere = list(self.imports)
        for definition in self.definitions:
            self.named.setdefault(definition.name, []).append(definition)
            self.members.setdefault(definition.name.rpartition(".")[0], []).append(definition)
            everywhere += [item for uses in definition.uses for item in uses.imports]
        self.bindings: dict[str, list[Import]] = {}  # by the name that they bind, which may be `*`
        for item in dict.fromkeys(everywhere):
            self.bindings.setdefault(item.bound, []).append(item)


class PythonFiles:
    """The files of the newer snapshot, together with the older versions of those that changed.

    So one graph has the edges of both, and finds the users of what was removed.
    """

    def __init__(self, after: Snapshot, before: Snapshot, changed: Iterable[str]) -> None:
        self.snapshot, self.projects = after, projects_of(after)
        self.scans, self.skipped = scans_of(after), skipped_files(after)
        old = before.screen([path for path in changed if path in before.files] if before is not after else [])
        self._earlier, self._earlier_scans = load(before, USAGE, old.sources), load(before, SCAN, old.sources)
        self.paths = list(dict.fromkeys([*self.scans, *self.skipped, *changed]))
        self._parsed: dict[str, ParsedFile] = {}
        self.folders = set(map(folder_of, self.paths))
        self.holding, self.viewers = cache(self._holding), cache(self._viewers)
        self._starting_a_name = cache(self._find_starting_a_name)
        self.is_undeclared = cache(self._is_undeclared)

    def parse(self, paths: Iterable[str]) -> None:
        lacking = [path for path in dict.fromkeys(paths) if path not in self._parsed]
        if not lacking:
            return
        sources = self.snapshot.screen([path for path in lacking if path in self.scans]).sources
        found = load(self.snapshot, USAGE, sources)
        for path in lacking:
            current = found.get(path) or Usage([], [], parsed=path not in self.skipped)
            self._parsed[path] = ParsedFile(path, current, self._earlier.get(path) or Usage([], []))

    def __getitem__(self, path: str) -> ParsedFile:
        if path not in self._parsed:
            # Star imports come in chains, and a worker for each link would be slow.
            self.parse(sorted(self.with_star_import) if path in self.with_star_import else [path])
        return self._parsed[path]

    @cached_property
    def words(self) -> dict[str, set[str]]:
        """The words in each file, and in the names of the folders above it."""
        words = {path: set(words_of(folder_of(path))) for path in self.paths}
        for scans in (self.scans, self._earlier_scans):
            for path, found in scans.items():
                words[path].update(found.words.split())
        return words

    def _holding(self, word: str) -> list[str]:
        return [path for path, words in self.words.items() if word in words]

    def holding_all(self, text: str) -> list[str]:
        """The files that have every word of a text."""
        wanted = words_of(text)
        return (
            [path for path in self.holding(wanted[-1]) if self.words[path].issuperset(wanted)]
            if wanted
            else []
        )

    def spelling(self, text: str) -> list[str]:
        """The files that have every word of a text themselves, and not just in their path."""
        padded = [f" {word} " for word in words_of(text)]
        return [
            path
            for path in self.holding_all(text)
            if any(all(map(f" {one.words} ".__contains__, padded)) for one in self._both_scans(path))
        ]

    def with_string(self, text: str) -> list[str]:
        """The files that may have a string. A file's name may also stand in a text that no scan shows."""
        if _FILE_NAME.fullmatch(text):
            return self.spelling(text)
        return [
            path
            for path in self.holding_all(text)
            if any(text in one.strings for one in self._both_scans(path))
        ]

    def holding_any(self, wanted: Iterable[str]) -> list[str]:
        return [path for path, words in self.words.items() if not words.isdisjoint(wanted)]

    def with_name(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.paths:
            found.setdefault(name_of(path), []).append(path)
        return found

    def _both_scans(self, path: str) -> list[Scan]:
        return [scans[path] for scans in (self.scans, self._earlier_scans) if path in scans]

    @cached_property
    def with_star_import(self) -> set[str]:
        return {path for path in self.paths if any(one.has_star_import for one in self._both_scans(path))}

    def unparsed(self) -> list[str]:
        """The files that the parser gave up on, among those that it has been given."""
        return [path for path, file in self._parsed.items() if not file.current.parsed]

    @cached_property
    def _importers(self) -> dict[str, list[str]]:
        """For each dotted name that an absolute import spells, the files with such an import."""
        found: dict[str, list[str]] = {}
        for path in self.paths:
            for name in (name for one in self._both_scans(path) for name in one.imports):
                found.setdefault(name, []).append(path)
        return found

    def importing(self, is_wanted: Callable[[str], bool]) -> list[str]:
        return [path for name, paths in self._importers.items() if is_wanted(name) for path in paths]

    def _is_third_party(self, dotted: str) -> bool:
        top = dotted.partition(".")[0]
        return not is_standard(top) and not any(stem in self.table.files for stem in self.table.named(top))

    @cached_property
    def third_party_imports(self) -> list[str]:
        return list(filter(self._is_third_party, self._importers))

    @cached_property
    def libraries(self) -> list[str]:
        return sorted({name.partition(".")[0] for name in self.third_party_imports})

    def libraries_of(self, path: str) -> list[str]:
        names = (name for found in self._both_scans(path) for name in found.imports)
        return sorted({name.partition(".")[0] for name in names if self._is_third_party(name)})

    def _is_undeclared(self, dotted: str) -> bool:
        """Whether an import is of no module of ours, and of no package that a manifest asks for."""
        top = dotted.partition(".")[0]
        return top not in self.table.last_names and not self._is_library(top)

    def _is_library(self, top: str) -> bool:
        if is_well_known(top):
            return True
        word = top.lower().strip("_").partition("_")[0]
        return any(word in package or provides(package, top) for package in self._declared)

    @cached_property
    def _declared(self) -> set[str]:
        """The words of the manifests, among which are the names of all packages that they ask for."""
        manifests = (path for path in self.snapshot.files if ecosystem_of(path) == "python")
        text = " ".join(decoded(self.snapshot.manifest(path) or b"") for path in manifests)
        words: set[str] = set(map(canonicalize_name, set(_PACKAGE.findall(text))))
        return words - {canonicalize_name(layout.name) for layout in self.projects.layouts.values()}

    def _viewers(self, stem: str) -> list[str]:
        """The files that may refer to a module. To do so, a file must spell its name or lie in its package.

        Product code can also be reached through its package's re-exports, as `top.module`.
        """
        names = self.table.names_of(stem)
        if not is_test_code(f"{stem}.py") and not is_test_code(f"{stem}/"):
            names = [f"{name.partition('.')[0]}.{name.rpartition('.')[2]}" for name in names]
        found = [] if stem else list(self.paths)
        for name in names:
            is_common = name == name_of(stem) and self.table.is_hidden(stem)
            found += self._starting_a_name(name) if is_common else self.holding_all(name)
        return list(dict.fromkeys(found))

    def _find_starting_a_name(self, word: str) -> list[str]:
        """The files with an import or a string that starts with a word."""
        starts = re.compile(rf"(?:{IMPORT}|[./]*){re.escape(word)}(?:$|[./:])").match
        return [
            path
            for path in self.spelling(word)
            if any(starts(text) for one in self._both_scans(path) for text in (*one.imports, *one.strings))
        ]

    @cached_property
    def table(self) -> ImportTable:
        layouts = self.projects.layouts.values()
        roots = [root for layout in layouts for root in layout.roots]
        roots += [root for project in self.projects.by_directory.values() for root in project.pythonpath]
        renamed = [pair for layout in layouts for pair in layout.renamed]
        table = ImportTable(self.paths, [*roots, *self._roots_in_code()], renamed)
        for link, target in link_targets(self.snapshot).items():
            table.add_link(link, target)
        # An import that nothing explains may be of any module with that name.
        for top in sorted({name.partition(".")[0] for name in self._importers}):
            if not table.named(top) and top in table.last_names and not self._is_library(top):
                table.add_top_level_name(top)
        return table

    def _roots_in_code(self) -> set[str]:
        """The packages that a file may put on the path: those that it names there, and those around it."""
        edits = {path: found.path_edits for path, found in self.scans.items() if found.path_edits}
        named = {word for words in edits.values() for word in words}
        around = {folder for path in edits if "__file__" in edits[path] for folder in folders_above(path)}
        packages = (folder_of(path) for path in self.with_name("__init__.py"))
        return {package for package in packages if name_of(package) in named or package in around}

    def is_beside_the_product(self, path: str) -> bool:
        """Whether a file is an example, a benchmark or part of the docs or the build, and in no package."""
        top = next((folder for folder in folders_above(path) if folder in self._tops), "")
        first = relative_to(path, top).partition("/")[0]
        return bool(_BESIDE_THE_PRODUCT.fullmatch(first)) and joined(top, first) not in self.table.packages

    @cached_property
    def _tops(self) -> set[str]:
        return {"", *self.projects.by_directory}
