"""The seeds of a whole change, and those of a manifest."""

from collections.abc import Iterator, Sequence

from gitrag.graph.select.change import Change
from gitrag.graph.select.manifests.changes import ManifestChange, manifest_change
from gitrag.graph.select.python.graph import Graph
from gitrag.graph.select.python.nodes import CodeThat, DataFile, Library, Module, Node, String
from gitrag.graph.select.python.seeds.code import add_code
from gitrag.graph.select.python.seeds.data import add_data
from gitrag.graph.select.python.seeds.found import Seed, Seeds
from gitrag.graph.select.suites import Suite
from gitrag.graph.select.symlinks import with_linked_paths
from gitrag.index.paths import is_test_code, is_under
from gitrag.index.snapshots.snapshot import Snapshot


def seeds_of(change: Change, graph: Graph, suites: Sequence[Suite]) -> Seeds:
    seeds, changed = Seeds(), {file.path for file in change.files}
    graph.files.parse(file.path for file in change.files if file.language.name == "python")
    data = []
    for file in with_linked_paths(change):
        seeds.plain.append(Seed(DataFile(file.path), file.path))
        manifest = manifest_change(change, file.path)
        if manifest and manifest.ecosystem == "python":
            _add_manifest(seeds, manifest, graph, suites)
        elif file.language.name != "python":
            data.append(file)
        if file.language.name == "python" and file.path in changed:  # imports through a link need no seed
            add_code(seeds, file, graph)
    add_data(seeds, change, data, graph, suites)
    return seeds


def _add_manifest(seeds: Seeds, manifest: ManifestChange, graph: Graph, suites: Sequence[Suite]) -> None:
    path, files, imports = manifest.path, graph.files, graph.files.third_party_imports
    governed = [suite for suite in suites if manifest.governs(suite.directory)]
    if reason := manifest.everything or manifest.doubt(imports):
        for suite in governed:
            seeds.everything.setdefault(suite.directory, reason)
    if reason and len(governed) < len(suites):  # the other projects may import this one
        own = (
            other for other in files.scans if is_under(other, manifest.directory) and not is_test_code(other)
        )
        seeds.plain += [Seed(Module(other), path, doubt=reason) for other in own]
    affected = {name.partition(".")[0] for name in imports if manifest.affects(name)}
    seeds.plain += [Seed(Library(name), path) for name in sorted(affected)]
    for package in sorted(manifest.packages):  # as a module's name, or as the first word of a command
        seeds.plain += [Seed(String(package), path), Seed(String(f"{package} "), path)]
    if manifest.metadata:
        seeds.plain.append(Seed(CodeThat("reads package metadata"), path))
        if files.holding("version_option"):
            seeds.plain += [Seed(node, path) for node in _may_ask_for_the_version(files.snapshot)]


def _may_ask_for_the_version(snapshot: Snapshot) -> Iterator[Node]:
    """click's `version_option` reads the metadata for `--version`, which any text may hold."""
    yield String("version", in_tests=True)
    for source in snapshot.screen_all().sources:
        if b"--version" in snapshot.read(source):
            yield Module(source.path) if source.language.name == "python" else DataFile(source.path)
