"""What kind of file a path is, as far as tests are concerned. Every ecosystem asks here."""

import re
from collections.abc import Callable, Sequence

from gitrag.graph.select.change import Change, FileChange
from gitrag.graph.select.manifests.automation import justfile_for_tests, workflow_for_tests
from gitrag.graph.select.manifests.contents import UNREADABLE
from gitrag.graph.select.manifests.kinds import SHARED_SETTINGS, ecosystem_of, lints_in_tests
from gitrag.graph.select.suites import ECOSYSTEMS, Suite, owners
from gitrag.index.errors import RagError
from gitrag.index.paths import folder_of, is_test_code, is_test_data, is_under, name_of
from gitrag.index.snapshots.snapshot import Snapshot
from gitrag.index.snapshots.workspace import WORKING_TREE
from gitrag.index.text import decoded

_ABOUT_THE_PROJECT = re.compile(
    r"(?:readme|licen[cs]e|copying|notice|authors|contributors|contributing|change(?:s|log)|history|news|todo"
    r"|codeowners|maintainers|security|code_of_conduct|citation)(?:[-_.][\w-]*)??(?:\.(?:md|rst|txt|adoc|cff))?"
    r"|\.(?:gitignore|mailmap|editorconfig|git-blame-ignore-revs)"
)
_MARKUP = (".md", ".markdown", ".rst", ".adoc")
_IN_DOCS = (".txt", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico", ".webp", ".pdf")
_READ_BY_CODE = re.compile(
    r"(?:^|/)_*(?:tests?|testing|testdata|fixtures?|snapshots?|templates?|prompts?|spec)_*/"
)
_SNAPSHOT = re.compile(
    r"(?P<folder>.*?)__snapshots__/(?:(?P<script>[^/]+)\.snap|(?P<module>test_\w+|\w+_test)(?:\.ambr|/.+))"
    r"|(?P<beside>.*)\.snapshot"
)
_OTHER_TOOLS = re.compile(
    # Editors and agents, which covers all that `rag init` writes.
    r"(?:.*/)?(?:\.(?:vscode|idea|zed|devcontainer|claude|claude-plugin|cursor|windsurf|junie|codex|gemini)/.+"
    r"|\.mcp\.json|\.(?:cursor|windsurf|cline)(?:rules|ignore)|\.aider[\w.-]+|[^/]+\.(?:code-workspace|iml)"
    # Hooks, and what builds docs or releases.
    r"|\.pre-commit-(?:config|hooks)\.yaml|\.husky/.+|\.?lefthook\.ya?ml|\.(?:commitlint|lintstaged)[\w.-]*"
    r"|(?:commitlint|lint-staged)\.config\.\w+|\.goreleaser[\w.-]*|\.(?:docker|npm)ignore|\.DS_Store"
    r"|mkdocs\.ya?ml|\.?readthedocs\.ya?ml|\.changeset/.+|\.releaserc[\w.]*|\.?release-please[\w.-]+"
    # Services that watch the repository, and rag itself.
    r"|rag\.toml|\.?codecov\.ya?ml|\.?renovate(?:rc)?(?:\.json5?)?|\.all-contributorsrc|\.zenodo\.json)"
    r"|\.github/(?:[\w-]*(?i:template)/.+|(?:dependabot|FUNDING|labeler|labels|stale|release[\w-]*|zizmor)\.ya?ml)"
)
_LINTER_SETTINGS = re.compile(
    r"\.?(?:ruff|typos|clippy|rustfmt|ty)\.toml|\.?mypy\.ini|\.?pylintrc|\.flake8|\.isort\.cfg|\.codespellrc"
    r"|pyrightconfig\.json|biome\.jsonc?|(?:eslint|prettier|stylelint)\.config\.\w+"
    r"|\.(?:eslint|prettier|stylelint|markdownlint|yamllint|golangci)[\w.-]*"
)
_REPORT = re.compile(
    r"[^/]+\.(?:txt|log|out|xml|html|lcov|prof|diff|patch)|\.coverage(?:\.[^/]+)?"
    r"|(?:out|output|report|results?|coverage|affected|selection|selected|review)[\w.-]*\.json"
    r"|(?:.*/)?(?:(?:junit|report|coverage|TEST-)[\w.-]*\.xml|[^/]+\.(?:orig|rej|swp))"
    r"|(?:reports?|test-(?:results|reports)|htmlcov|coverage|logs)/.+\.(?:xml|html|json|log|txt|info|css|js|png)"
    r"|(?:.*/)?(?:__pycache__|\.(?:pytest|mypy|ruff)_cache)/.+"
)
_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
# A language of each ecosystem that has manifests.
_LANGUAGE_OF = {"python": "python", "javascript": "javascript", "go": "go", "rust": "rust", "jvm": "java"}


def is_prose(path: str) -> bool:
    """Whether a file is written for people."""
    lower = path.lower()
    if _READ_BY_CODE.search(lower):
        return name_of(lower).partition(".")[0] == "readme" and lower.count("/") == 1
    if lower.endswith(_MARKUP) or is_about_the_project(path):
        return True
    in_docs = re.search(r"(?:^|/)(?:docs?|\.github)/", lower) is not None
    return in_docs and lower.endswith(_IN_DOCS) and ecosystem_of(path) is None


def is_about_the_project(path: str) -> bool:
    """A README, a licence and the like: prose even inside a package."""
    name = name_of(path).lower()
    suffix = name.rpartition(".")[2] if "." in name[1:] else ""
    return (
        suffix in ("", "md", "rst", "txt", "adoc", "cff") and _ABOUT_THE_PROJECT.fullmatch(name) is not None
    )


def is_workflow(path: str) -> bool:
    return _WORKFLOW.fullmatch(path) is not None


def snapshot_owner(path: str) -> str:
    """The test file whose snapshots these are, for jest, vitest, Node and syrupy. Else the empty string."""
    found = _SNAPSHOT.fullmatch(path)
    if not found:
        return ""
    return found["beside"] or found["folder"] + (found["script"] or f"{found['module']}.py")


def matters_only_if_named(change: Change, file: FileChange) -> bool:
    """Whether a changed file can affect only the tests of code that names it."""
    return (file.language.role != "code" and is_prose(file.path)) or is_for_other_tools(change, file)


def is_for_other_tools(change: Change, file: FileChange) -> bool:
    """Whether a change is to another tool's settings, or is output that was left in the working tree."""
    path = file.path
    if is_workflow(path):
        return _is_same_for_tests(change, path, workflow_for_tests)
    if path.lower() in ("justfile", ".justfile"):
        return _is_same_for_tests(change, path, justfile_for_tests)
    if file.status == "added" and _REPORT.fullmatch(path) and not ecosystem_of(path):
        return not is_test_data(path) and _is_untracked(change.after, path)
    if _READ_BY_CODE.search(path) or is_test_code(path):
        return False
    if _LINTER_SETTINGS.fullmatch(name_of(path)):
        return not lints_in_tests(change.after)
    return _OTHER_TOOLS.fullmatch(path) is not None


def _is_same_for_tests(change: Change, path: str, for_tests: Callable[[str], object]) -> bool:
    def reduced(snapshot: Snapshot) -> object:
        if path not in snapshot.files:
            return None
        return snapshot.remember(
            ("for tests", path), lambda: for_tests(decoded(snapshot.manifest(path) or b""))
        )

    try:
        old, new = reduced(change.before), reduced(change.after)
    except (*UNREADABLE, RagError):
        return False
    return old == new and (change.before is not change.after or not new)


def _is_untracked(snapshot: Snapshot, path: str) -> bool:
    if snapshot.label != WORKING_TREE:
        return False
    return path not in snapshot.remember("tracked files", snapshot.repository.staged_files)


def is_of_ecosystem(file: FileChange, suite: Suite) -> bool:
    """Whether a file is source or a manifest of the suite's ecosystem, wherever it lies."""
    manifest = ecosystem_of(file.path)
    return (_LANGUAGE_OF[manifest] if manifest else file.language.name) in ECOSYSTEMS[suite.ecosystem]


def is_for_another_ecosystem(file: FileChange, suite: Suite, suites: Sequence[Suite]) -> bool:
    """Whether another ecosystem's tests answer for a file: as its source or manifest, or in its project."""
    if is_of_ecosystem(file, suite):
        return False
    theirs = [other for other in suites if is_of_ecosystem(file, other)]
    if SHARED_SETTINGS.fullmatch(name_of(file.path)):
        theirs = []
    if ecosystem_of(file.path) and any(is_under(other.directory, folder_of(file.path)) for other in theirs):
        return True
    innermost = {other.ecosystem for other in owners(file.path, suites)}
    return bool(owners(file.path, theirs)) or bool(innermost and suite.ecosystem not in innermost)
