"""What selection saves on a project's real commits, beside pytest-testmon, and what each tool misses.

    python bench/selection/history.py PROJECT PRODUCT_FOLDER [--commits 20] [--testmon]

Each commit is tested as CI would test it, with a recording of its parent. Times are CPU seconds, and include
selecting. Then the commit's changes to PRODUCT_FOLDER are undone, with its tests left as they are. A tool
misses if it leaves out a test that now fails in a full run. A suite that now hangs gives no fault.
"""

import argparse
import shutil
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from project import TIMED_OUT, Project, missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("product")
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--testmon", action="store_true", help="it must be installed in the project")
    options = parser.parse_args()
    project, head = Project(options.project), Project(options.project).git("rev-parse", "HEAD")
    first, *commits = project.git(
        "rev-list", "--first-parent", "--reverse", f"-{options.commits + 1}", head
    ).split()
    seconds, counts, shares = Counter[str](), Counter[str](), []
    with tempfile.TemporaryDirectory() as scratch:
        data, copy = Path(scratch, "data"), Path(scratch, "copy")
        data.mkdir()
        project.check_out(first)
        project.test()  # so that every run finds the bytecode
        first_runs = {"plain": project.test(), "rag record": project.run("rag", "record", "--all")}
        if options.testmon:
            first_runs["testmon"] = project.test("--testmon", TESTMON_DATAFILE=str(data / "db"))
        print(
            "first run:",
            *(f"{name} {run.cpu_seconds:.1f} s;" for name, run in first_runs.items()),
            flush=True,
        )
        project.time_limit = 30 + round(5 * max(run.cpu_seconds for run in first_runs.values()))
        for commit in commits:
            project.check_out(commit)
            whole, answer = project.test(), project.affected("HEAD^")
            shares.append(answer["selected"] / answer["total"])
            seconds["all tests"] += whole.cpu_seconds
            seconds["rag affected --run"] += project.run("rag", "affected", "HEAD^", "--run").cpu_seconds
            seconds["rag record"] += project.run("rag", "record").cpu_seconds
            if options.testmon:
                seconds["testmon"] += project.test("--testmon", TESTMON_DATAFILE=str(data / "db")).cpu_seconds
            changed = project.git(
                "diff", "--name-only", "--no-renames", "HEAD^", "HEAD", "--", options.product
            )
            if not changed:
                continue
            project.check_out(commit)
            project.git("restore", "--source=HEAD^", "--staged", "--worktree", "--", *changed.splitlines())
            project.forget_bytecode(*changed.splitlines())
            undone = project.test()
            if undone.status != TIMED_OUT and (broken := undone.failures - whole.failures):
                counts["faults"] += 1
                counts["missed by rag"] += bool(missed(broken, project.affected("HEAD")))
                if options.testmon:
                    shutil.rmtree(copy, ignore_errors=True)
                    shutil.copytree(data, copy)
                    found = project.test("--testmon", TESTMON_DATAFILE=str(copy / "db")).failures
                    counts["missed by testmon"] += bool(broken - found)
            project.forget_bytecode(*changed.splitlines())
    project.check_out(head)
    print(f"{len(commits)} commits; mean share selected {statistics.fmean(shares):.2f}; {dict(counts)}")
    for name, spent in seconds.items():
        print(f"{name:20} {spent:7.1f} s  {spent / seconds['all tests']:.2f}")


if __name__ == "__main__":
    main()
