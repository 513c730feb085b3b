"""Cargo unifies features over the crates that it builds, so part of a workspace may build differently."""

import subprocess
from collections.abc import Sequence

from gitrag.hooks.launch.jobs import Job

CARGO_TEST = "cargo test"
_ALSO_FOR_TREE = ("--offline", "--frozen", "--locked", "--all-features", "--no-default-features")


def feature_difference(job: Job, packages: Sequence[str], arguments: Sequence[str]) -> str:
    """Why the crates that these options name cannot be tested without the others, or "" if they can."""
    options = [argument for argument in arguments if argument in _ALSO_FOR_TREE]
    try:
        part, whole = (_features(job, [*scope, *options]) for scope in (packages, ["--workspace"]))
    except (FileNotFoundError, subprocess.CalledProcessError):
        return "`cargo tree` failed, so the features of the selected crates are not known"
    package = next((package for package in part if part[package] != whole.get(package)), "")
    return package and f"the other crates turn on features of {package.split()[0]}"


def _features(job: Job, options: Sequence[str]) -> dict[str, set[str]]:
    """By package. One that a build script also needs can have two lists of features."""
    command = ["cargo", "tree", "--prefix=none", "--color=never", "--format={p}|{f}|", *options]
    done = subprocess.run(
        command, cwd=job.directory, env=job.variables, capture_output=True, check=True, errors="replace"
    )
    found: dict[str, set[str]] = {}
    for line in filter(None, done.stdout.splitlines()):
        package, features, _ = line.rsplit("|", 2)
        found.setdefault(package, set()).add(features)
    return found
