"""Django alone, then inside a monorepo of ten times as many distinct real files.

python bench/scale.py FOLDER

The first run downloads the releases with pip and makes both repositories in FOLDER.
It measures the `rag` on PATH. RAG_WORKERS=1 shows what the other cores gain.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from gitrag.index.languages.source import parser_for
from gitrag.index.snapshots.workspace import Workspace

WHEELS = [
    "homeassistant==2025.1.4",
    "ansible==11.1.0",
    "wagtail==6.3.2",
    "horizon==25.1.0",
    "twisted==24.11.0",
]
EDITED, ANCHOR = "django/db/models/query.py", "        self._fetch_all()\n"
LEAF, LEAF_ANCHOR = "django/contrib/flatpages/views.py", '    if not url.startswith("/"):\n'
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def git(repository, *arguments):
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=repository, text=True)


def make(folder):
    download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", folder / "releases"]
    subprocess.run([*download, "--no-binary=django", "django==5.2.7"], check=True)
    subprocess.run([*download, "--only-binary=:all:", "--python-version=3.12", *WHEELS], check=True)
    [django] = (folder / "releases").glob("*.tar.gz")
    shutil.unpack_archive(django, folder, filter="data")
    (folder / "django-5.2.7").rename(folder / "small")
    shutil.copytree(folder / "small", folder / "large")
    for wheel in (folder / "releases").glob("*.whl"):
        shutil.unpack_archive(wheel, folder / "large" / "projects" / wheel.name.partition("-")[0], "zip")
    for repository in (folder / "small", folder / "large"):
        for command in ("init -q", "add -Af", "commit -qm Start", "gc -q"):
            git(repository, *command.split())


def resident(group):
    """MiB, summed over a group's processes. A page that several share counts for each."""
    rows = map(str.split, subprocess.check_output(["ps", "-A", "-o", "pgid=,rss="], text=True).splitlines())
    return sum(int(size) for owner, size in rows if int(owner) == group) / 1024


def cold(repository, command, label):
    shutil.rmtree(repository / ".git/rag", ignore_errors=True)
    began, peak = time.perf_counter(), 0
    process = subprocess.Popen(["rag", *command.split()], cwd=repository, start_new_session=True, **QUIET)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        peak = max(peak, resident(process.pid))
        time.sleep(0.2)
    assert ended[1] == 0, command
    return {
        f"cold {label}, CPU s": ended[2].ru_utime + ended[2].ru_stime,
        f"cold {label}, s": time.perf_counter() - began,
        f"cold {label}, MiB in all processes": peak,
    }


def warm(repository, label, command, added=""):
    """Medians of five runs, after one that fills the cache."""
    times, cpu_times = [], []
    for _ in range(6):
        if added:
            file, new = repository / EDITED, added.format(time.time_ns())
            file.write_text(file.read_text().replace(ANCHOR, ANCHOR + new, 1))
        began = time.perf_counter()
        process = subprocess.Popen(["rag", *command.split()], cwd=repository, **QUIET)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        times.append(time.perf_counter() - began)
        cpu_times.append(usage.ru_utime + usage.ru_stime)
    return {f"{label}, s": statistics.median(times[1:]), f"{label}, CPU s": statistics.median(cpu_times[1:])}


def measure(repository):
    git(repository, "checkout", "-q", ".")
    blobs = git(repository, "ls-files", "--format=%(objectname)").split()
    rows = {"files": len(blobs), "distinct files": len(set(blobs))} | cold(repository, "index", "index")
    rows["bare parsing, CPU s"] = parsing(repository)
    rows["store, MiB"] = sum(file.stat().st_size for file in (repository / ".git/rag").iterdir()) / 2**20
    rows |= warm(repository, "nothing changed", "index")
    rows |= warm(repository, "search", "search queryset_filter_exclude")
    rows |= warm(repository, "usages", "usages django.shortcuts.get_object_or_404")
    rows |= warm(repository, "index after a new statement", "index", "        repr({})\n")
    rows |= warm(repository, "affected after a new statement", "affected HEAD", "        repr({})\n")
    rows |= warm(repository, "index after a new definition", "index", "        def inner{}(): pass\n")
    for label, path, anchor in (("the ORM", EDITED, ANCHOR), ("one view", LEAF, LEAF_ANCHOR)):
        git(repository, "checkout", "-q", ".")
        file = repository / path
        file.write_text(file.read_text().replace(anchor, anchor + "        repr(0)\n", 1))
        rows |= cold(repository, "affected HEAD", f"affected, {label}")
    return rows


def parsing(repository):
    """The CPU seconds of tree-sitter alone, on every indexed file that has a grammar."""
    snapshot = Workspace(repository).snapshot()
    sources = [source for source in snapshot.screen_all().sources if source.language.grammar]
    distinct = {
        source.key: (parser_for(source.language.grammar), snapshot.read(source)) for source in sources
    }
    began = time.process_time()
    for parser, data in distinct.values():
        parser.parse(data)
    return time.process_time() - began


def main(folder):
    if not (folder / "large/.git").exists():
        make(folder)
    small, large = measure(folder / "small"), measure(folder / "large")
    print(f"{'':48}{'Django':>10}{'monorepo':>10}{'ratio':>7}")
    for row in small:
        print(f"{row:48}{small[row]:10.2f}{large[row]:10.2f}{large[row] / small[row]:7.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
