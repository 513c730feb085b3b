"""A scratch clone of a real project, whose environment is active and whose tests import its own files."""

import json
import os
import re
import resource
import subprocess
from pathlib import Path
from typing import NamedTuple

PYTEST = ("python", "-m", "pytest", "-q", "-rfE", "--tb=no", "--continue-on-collection-errors")
TIMED_OUT = 124
_FAILURE = re.compile(
    r"^(?:FAILED|ERROR) ([^\s\[(]+\.py[^\s\[]*)"
    r"|^(?:FAIL|ERROR): \S+ \((?:unittest\.loader\._FailedTest\.)?([\w.]+)\)",
    re.MULTILINE,
)


class Run(NamedTuple):
    status: int
    output: str
    cpu_seconds: float

    @property
    def failures(self) -> set[str]:
        """A run that fails before any test has the one failure ""."""
        found = {dotted(for_pytest or for_django) for for_pytest, for_django in _FAILURE.findall(self.output)}
        return found or ({""} if self.status not in (0, 5) else set())


def dotted(test: str) -> str:
    """One spelling for pytest's ids and Django's labels. It ends in a dot, so that prefixes compare."""
    return re.sub(r"\.py(?=::|$)", "", test).replace("::", ".").replace("/", ".") + "."


class Project:
    def __init__(self, root: Path) -> None:
        self.root, self.time_limit = root, 900
        has_conftest = bool(self.git("ls-files", "*conftest.py"))
        self.is_django = (root / "manage.py").exists() and not has_conftest

    def run(self, *command: str, **variables: str) -> Run:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(
            ["timeout", str(self.time_limit), *command],
            cwd=self.root,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Run(done.returncode, done.stdout + done.stderr, seconds)

    def git(self, *arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=self.root, text=True).strip()

    def check_out(self, revision: str) -> None:
        self.git("checkout", "-qf", revision)
        self.git("clean", "-qfd")

    def forget_bytecode(self, *paths: str) -> None:
        """An edit of the same size within one second looks unchanged to Python."""
        for path in map(self.root.joinpath, paths):
            for compiled in path.parent.glob(f"__pycache__/{path.stem}.*.pyc"):
                compiled.unlink()

    def test(self, *arguments: str, **variables: str) -> Run:
        command = ("python", "manage.py", "test") if self.is_django else PYTEST
        return self.run(*command, *arguments, **variables)

    def affected(self, *arguments: str) -> dict:
        command = ["rag", "affected", *arguments, "--json"]
        return json.loads(subprocess.run(command, cwd=self.root, capture_output=True, check=True).stdout)


def missed(failures: set[str], answer: dict) -> set[str]:
    """Where modules fail to import, a test of any one of them is enough."""
    if answer["outcome"] == "all":
        return set()
    selected = [dotted(test["id"]) for test in answer["tests"]]
    left_out = {one for one in failures if not any(one.startswith(s) or s.startswith(one) for s in selected)}
    modules = {one for one in failures if any(s.startswith(one) and s != one for s in selected)}
    return set() if modules else left_out
