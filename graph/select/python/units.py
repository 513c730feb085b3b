"""The suites of a snapshot and their tests, as a scan finds them. Nothing is parsed for this, or linked."""

from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from gitrag.graph.resolve.python.projects import Project, name_matcher, projects_of
from gitrag.graph.select.python.sources import USAGE, scans_of, skipped_files
from gitrag.graph.select.suites import Suite, Target
from gitrag.index.languages.python.usage.facts import Definition
from gitrag.index.languages.python.usage.scan import Scan
from gitrag.index.paths import (
    folder_of,
    folders_above,
    folders_of,
    is_test_code,
    is_under,
    joined,
    name_of,
    relative_to,
)
from gitrag.index.snapshots.layers import load
from gitrag.index.snapshots.snapshot import Snapshot

ECOSYSTEM = "python.ecosystem"
_PYTEST_FOR_UNITTEST = ("pytest", "-o", "python_files=test*.py *_test.py")


class Unit(NamedTuple):
    """The smallest thing that can be selected."""

    path: str
    name: str  # "::Class::test", or empty for the file

    @property
    def id(self) -> str:
        return self.path + self.name


class Tests:
    """Which files a runner collects tests from."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._scans, self.projects = snapshot, scans_of(snapshot), projects_of(snapshot)
        self.conftests = [path for path in self._scans if name_of(path) == "conftest.py"]
        self.modules: dict[str, list[str]] = {}  # each with the names of the tests that its scan shows
        self.doctests: set[str] = set()  # Python files whose docstrings are run
        for path, found in self._scans.items():
            project = self.projects.of(path)
            if project.collects(path) or self._may_be_for_unittest(project, path):
                names = _scanned_tests(project, path, found)
                is_named_so = project.collects(path) or name_of(path).startswith(("test_", "tests"))
                if (names or (is_named_so and _may_make_tests(found))) and self._is_wanted(path):
                    self.modules[path] = names
            if found.has_examples and project.runs_docstrings(path) and self._is_wanted(path):
                self.doctests.add(path)
        for path in skipped_files(snapshot):
            if self.projects.of(path).collects(path) and self._is_wanted(path):
                self.modules[path] = []
        # The tests of a conftest.py with this hook are in files of any kind, and may run anything.
        hooked = (path for path in self.conftests if "pytest_collect_file" in self._scans[path].words.split())
        self.collectors = [path for path in hooked if self.projects.of(path).enters(path)]
        self.texts = self._texts()
        self.files = sorted({*self.modules, *self.doctests, *self.collectors, *self.texts})

    def is_test(self, path: str, definition: Definition) -> bool:
        if definition.kind != "function" or not is_test_code(path):
            return False
        return bool(name_matcher(self.projects.of(path).python_functions)(definition.own_name))

    def is_test_code(self, path: str) -> bool:
        """Whether a file is a test or a helper. A package's `test/` folder with no tests in it is product."""
        if path in self.modules or name_of(path) == "conftest.py":
            return True
        folders = [folder for folder in folders_above(path) if is_test_code(f"{folder}/")]
        in_package = bool(folders) and joined(folder_of(folders[-1]), "__init__.py") in self._scans
        return is_test_code(path) and (not in_package or folders[-1] in self._folders)

    def folder_around(self, path: str) -> str:
        """The outermost folder above a file that is named as one of tests and has some. Else the top."""
        folders = (folder for folder in folders_above(path) if folder in self._folders)
        return min((folder for folder in folders if is_test_code(f"{folder}/")), key=len, default="")

    @cached_property
    def _folders(self) -> set[str]:
        return folders_of(self.modules)

    def _may_be_for_unittest(self, project: Project, path: str) -> bool:
        """With no settings for pytest, unittest's own pattern counts too. It enters any package."""
        if project.configured or not fnmatchcase(name_of(path), "test*.py"):
            return False
        return project.enters(path) or joined(folder_of(path), "__init__.py") in self._scans

    def _texts(self) -> list[str]:
        """Files of doctests, and notebooks."""
        candidates = (p for p in self._snapshot.files if p.endswith((".txt", ".rst", ".md", ".ipynb")))
        paths = [
            path for path in candidates if self.projects.of(path).runs_text(path) and self._is_wanted(path)
        ]
        sources = self._snapshot.screen(paths).sources
        plain = {
            s.path for s in sources if not s.path.endswith(".ipynb") and b">>>" not in self._snapshot.read(s)
        }
        return [path for path in paths if path not in plain]

    def _is_wanted(self, path: str) -> bool:
        if any(is_under(path, sample) for sample in self.projects.samples):
            return False
        return not any(fnmatchcase(path, glob) or fnmatchcase(path, f"{glob}/*") for glob in self._ignored)

    @cached_property
    def _ignored(self) -> list[str]:
        """Only by a plain `collect_ignore`: what a condition adds depends on the machine."""
        paths = [path for path in self.conftests if "collect_ignore" in self._scans[path].words]
        globs = []
        for path, usage in load(self._snapshot, USAGE, self._snapshot.screen(paths).sources).items():
            for name in ("collect_ignore", "collect_ignore_glob"):
                found = [definition for definition in usage.definitions if definition.name == name]
                if len(found) == 1 and found[0].literal and not found[0].conditional:
                    entries = (text.removeprefix("./").rstrip("/") for text in found[0].at_import.strings)
                    globs += [joined(folder_of(path), e) for e in entries if "glob" in name or "*" not in e]
        return globs

    def runner(self, project: Project, paths: list[str]) -> str:
        """pytest also runs unittest's tests, so it is the answer unless Django's runner is clearly in use."""
        if self._snapshot.config.affected.runner:
            return self._snapshot.config.affected.runner
        has_conftest = any(is_under(path, project.directory) for path in self.conftests)
        if has_conftest or project.configured or joined(project.directory, "manage.py") not in self._scans:
            return "pytest"
        only_classes = all(name.count("::") > 1 for path in paths for name in self.modules.get(path, ()))
        outlines = (
            item for path in paths if path in self._scans for item in self._scans[path].classes.items()
        )
        needs_pytest = any(
            name.startswith("Test") and not one.bases and one.methods and self._runs(name, paths)
            for name, one in outlines
        )
        return "django" if only_classes and not needs_pytest else "pytest"

    def _runs(self, name: str, paths: list[str]) -> bool:
        """Whether a class without bases holds tests, and is no mixin of another."""
        scans = [self._scans[path] for path in paths if path in self._scans]
        is_mixin = any(name in one.bases for found in scans for one in found.classes.values())
        return not is_mixin and any(
            f"::{name}::" in test for path in paths for test in self.modules.get(path, ())
        )


def _may_make_tests(found: Scan) -> bool:
    return bool(found.classes or found.functions or found.imports or "import" in found.words)


def _scanned_tests(project: Project, path: str, found: Scan) -> list[str]:
    by_pytest = project.collects(path)
    is_test, is_test_class = name_matcher(project.python_functions), name_matcher(project.python_classes)
    names = [f"::{name}" for name in found.functions if by_pytest and is_test(name)]
    for name in found.classes:
        family = [name]
        for member in family:
            bases = found.classes[member].bases if member in found.classes else ()
            family += [base for base in bases if base not in family]
        has_foreign_base = any(member not in found.classes and member != "object" for member in family)
        if has_foreign_base or (by_pytest and is_test_class(name)):
            methods = (
                method
                for member in family
                if member in found.classes
                for method in found.classes[member].methods
            )
            names += [
                f"::{name}::{method}" for method in methods if is_test(method) or method.startswith("test")
            ]
    return list(dict.fromkeys(names))


def tests_of(snapshot: Snapshot) -> Tests:
    return snapshot.remember("python tests", lambda: Tests(snapshot))


def units_of(snapshot: Snapshot) -> dict[str, list[Unit]]:
    """By the directory of their project. Tests that a class inherits from another file are not listed."""

    def find() -> dict[str, list[Unit]]:
        tests, grouped = tests_of(snapshot), dict[str, list[Unit]]()
        for path in tests.files:
            names = tests.modules.get(path, [])
            if not names or path in tests.doctests:
                names = [*names, ""]
            grouped.setdefault(tests.projects.of(path).directory, []).extend(
                Unit(path, name) for name in names
            )
        return dict(sorted(grouped.items()))

    return snapshot.remember("python units", find)


def suites(snapshot: Snapshot) -> list[Suite]:
    tests, grouped = tests_of(snapshot), dict[str, list[str]]()
    for path in tests.files:
        grouped.setdefault(tests.projects.of(path).directory, []).append(path)
    found = []
    for directory, paths in sorted(grouped.items()):
        project = tests.projects.of(paths[0])
        runner = tests.runner(project, paths)
        has_unittest_names = any(path in tests.modules and not project.collects(path) for path in paths)
        launcher = _PYTEST_FOR_UNITTEST if runner == "pytest" and has_unittest_names else ()
        targets = tuple(target(runner, directory, path) for path in paths)
        found.append(Suite(ECOSYSTEM, runner, directory, targets, launcher))
    return found


def as_pytest(suite: Suite) -> Suite:
    return suite._replace(
        runner="pytest", targets=tuple(target("pytest", suite.directory, t.path) for t in suite.targets)
    )


def test_id(suite: Suite, of: Target) -> str:
    """A target as pytest would name it from the repository's root, whatever its own runner is."""
    inner = of.id.removeprefix(target(suite.runner, suite.directory, of.path).id)
    return of.path + (inner if suite.runner == "pytest" else inner.replace(".", "::"))


def target(runner: str, directory: str, path: str, name: str = "") -> Target:
    inner = relative_to(path, directory)
    # pytest refuses a path with a bracket, and a conftest.py stands for the files that it collects.
    if runner == "pytest" and ("[" in path or name_of(path) == "conftest.py"):
        above = folder_of(inner.partition("[")[0] + "*")
        return Target(joined(directory, above) or ".", above or ".", path)
    if runner == "pytest":
        return Target(path + name, ("./" if inner.startswith(("-", "@")) else "") + inner + name, path)
    dotted = inner.removesuffix(".py").removesuffix("/__init__").replace("/", ".") + name.replace("::", ".")
    return Target(dotted, dotted, path)
