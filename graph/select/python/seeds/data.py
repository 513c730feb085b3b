"""The seeds of a changed file that is neither Python nor one of its manifests."""

import re
from collections.abc import Sequence

from gitrag.graph.select.change import Change, FileChange
from gitrag.graph.select.files import (
    is_about_the_project,
    is_for_another_ecosystem,
    is_for_other_tools,
    is_workflow,
    matters_only_if_named,
    snapshot_owner,
)
from gitrag.graph.select.includes import includers
from gitrag.graph.select.python.graph import Graph
from gitrag.graph.select.python.nodes import CodeThat, DataFile, Module, Test, TestsUnder
from gitrag.graph.select.python.seeds.found import Seed, Seeds
from gitrag.graph.select.python.units import ECOSYSTEM
from gitrag.graph.select.suites import Suite, owners
from gitrag.index.paths import folder_of, folders_above, is_test_code, is_under, joined, name_of

_TEMPLATES = (".html", ".htm", ".j2", ".jinja", ".jinja2", ".tmpl", ".tpl", ".mako", ".mustache", ".xml")
_NATIVE = (".rs", ".c", ".cc", ".cpp", ".h", ".hpp", ".pyx", ".pxd")
_EXTENSION_BUILDERS = re.compile(
    rb"maturin|setuptools[-_]rust|scikit[-_]build|meson|[cC]ython|bind|Extension\("
)


def add_data(
    seeds: Seeds, change: Change, files: Sequence[FileChange], graph: Graph, suites: Sequence[Suite]
) -> None:
    """Code that names a file depends on it in any case. This adds the code that may read it unseen."""
    unseen = []
    for file in files:
        if (owner := snapshot_owner(file.path)) in graph.tests.modules:
            seeds.plain.append(Seed(Test(owner), file.path))
        elif _may_be_read_unseen(change, file, graph):
            unseen.append(file)
    including = includers(change.after, [file.path for file in unseen], _TEMPLATES)
    for file in unseen:
        seeds.plain += [Seed(DataFile(other), file.path) for other in including[file.path]]
        _add_readers(seeds, change, file, graph, suites)


def _may_be_read_unseen(change: Change, file: FileChange, graph: Graph) -> bool:
    path = file.path
    in_package = _nearest_code(path, graph) in graph.names.table.packages
    is_package_data = in_package and not is_about_the_project(path) and not is_for_other_tools(change, file)
    return path not in graph.tests.texts and (is_package_data or not matters_only_if_named(change, file))


def _add_readers(
    seeds: Seeds, change: Change, file: FileChange, graph: Graph, suites: Sequence[Suite]
) -> None:
    path, own_suites = file.path, [suite for suite in suites if suite.ecosystem == ECOSYSTEM]
    home = _nearest_code(path, graph)
    in_package = home in graph.names.table.packages
    if _may_be_compiled_in(change, path, graph):
        for suite in (suite for suite in own_suites if is_under(path, suite.directory)):
            seeds.everything.setdefault(suite.directory, f"{path} may be compiled into this project")
    if not in_package and all(is_for_another_ecosystem(file, suite, suites) for suite in own_suites):
        return
    seeds.plain.append(Seed(CodeThat("lists a folder"), path))
    if not _is_named_by_the_product(path, home, graph):
        _add_unnamed(seeds, path, home, graph, suites)


def _add_unnamed(seeds: Seeds, path: str, home: str, graph: Graph, suites: Sequence[Suite]) -> None:
    """It counts for the importers of its package, for the tests beside it, or else for all tests."""
    doubt = f"no product code names {path}, so it counts for all that uses {home}/"
    beside = [other for other in graph.files.scans if home and folder_of(other) == home]
    seeds.plain += [Seed(Module(other), path, doubt=doubt) for other in beside]
    if is_test_code(path) and home:
        seeds.plain.append(Seed(TestsUnder(home), path, doubt=f"any test in {home}/ may read {path}"))
    elif home not in graph.names.table.packages and not graph.files.is_beside_the_product(path):
        reason = f"{path} changed, and it may be read or run for any test"
        if is_workflow(path):
            reason = f"{path} changed in a job that may run tests"
        for suite in owners(path, suites):
            seeds.everything.setdefault(suite.directory, reason)


def _nearest_code(path: str, graph: Graph) -> str:
    """The nearest folder with Python code in it, below the top of the project."""
    top = graph.files.projects.of(path).directory
    folders = (folder for folder in folders_above(path) if not is_under(top, folder))
    return next((folder for folder in folders if folder in graph.files.folders), "")


def _is_named_by_the_product(path: str, home: str, graph: Graph) -> bool:
    """By code of the same top-level package, if the file is in one."""
    files, name = graph.files, name_of(path)
    packages = [folder for folder in (home, *folders_above(home)) if folder in graph.names.table.packages]
    top = packages[-1] if packages else ""
    for other in files.holding_all(name):
        is_product = not is_test_code(other) and not files.is_beside_the_product(other)
        is_near = is_product and other in files.scans and is_under(other, top)
        if is_near and name in map(name_of, files.scans[other].strings):
            return True
    return False


def _may_be_compiled_in(change: Change, path: str, graph: Graph) -> bool:
    directory = graph.files.projects.of(path).directory
    manifests = (
        change.after.manifest(joined(directory, name)) or b"" for name in ("pyproject.toml", "setup.py")
    )
    return path.endswith(_NATIVE) and any(map(_EXTENSION_BUILDERS.search, manifests))
