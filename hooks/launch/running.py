"""Running a selection, each suite with its own runner."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gitrag.graph.select.python.units import ECOSYSTEM
from gitrag.graph.select.recorded.storage import Shard
from gitrag.graph.select.selection import Selection
from gitrag.graph.select.suites import Suite
from gitrag.hooks.launch.cargo import CARGO_TEST, feature_difference
from gitrag.hooks.launch.jobs import (
    Announce,
    Job,
    Outcome,
    command_job,
    run_plainly,
    run_with_plan,
    suite_job,
)
from gitrag.hooks.launch.plans import files_of_other_shards, plan_for
from gitrag.index.errors import RagError


class Options(NamedTuple):
    root: Path
    announce: Announce
    arguments: Sequence[str] = ()  # for the runner
    command: str = ""  # the user's own, in place of the runners of the Python suites
    directory: Path = Path()  # where that was typed
    shard: Shard | None = None


def python_jobs(suites: Sequence[Suite], options: Options) -> list[Job]:
    own = [suite for suite in suites if suite.ecosystem == ECOSYSTEM]
    if options.command:
        return [command_job(options.command, options.directory, own, options.arguments)]
    return [suite_job(options.root, suite, None, options.arguments) for suite in own]


def run(selection: Selection, options: Options) -> int:
    """Returns the first exit status that is not 0."""
    if selection.everything and not selection.verdicts and not options.command:
        raise RagError(
            f"Everything must run ({selection.everything}). Give your test command with --command."
        )
    statuses = [
        _run_python(job, selection, options) for job in python_jobs(list(selection.verdicts), options)
    ]
    return next(filter(None, [*statuses, run_other_ecosystems(selection, options)]), 0)


def _run_python(job: Job, selection: Selection, options: Options) -> int:
    is_needed = any(map(selection.targets, job.suites)) or (not job.suites and selection.outcome != "none")
    if not is_needed and not writes_a_report(job, options):
        return 0
    options.announce(f"Running {job.name}")
    plan = plan_for(selection, job.suites)
    plan.excluded_files = files_of_other_shards(selection.change.after, options.shard)
    outcome = run_with_plan(job, plan)
    report_surprises(outcome, options.announce)
    return outcome.status


def writes_a_report(job: Job, options: Options) -> bool:
    """A later step of CI may expect a JUnit file, even of no tests."""
    return options.shard is not None or "junit" in str(job.commands).lower()


def report_surprises(outcome: Outcome, announce: Announce) -> None:
    if not outcome.status and not any(report.has_runner for report in outcome.reports):
        announce("No test was left out: the command started no pytest or unittest that rag could reach.")
    if any(report.other_environment for report in outcome.reports if report.has_runner):
        announce(
            "No test was left out under a Python for which there is no recording. Run `rag record` there."
        )


def run_other_ecosystems(selection: Selection, options: Options) -> int:
    statuses = []
    for suite, verdict in selection.verdicts.items():
        targets = None if selection.everything or verdict.everything else list(selection.targets(suite))
        if suite.ecosystem != ECOSYSTEM and targets != []:
            arguments = () if options.command else options.arguments
            job = suite_job(options.root, suite, targets, arguments)
            if targets and suite.runner == CARGO_TEST:
                packages = [target.argument for target in targets]
                if reason := feature_difference(job, packages, arguments):
                    options.announce(f"Widened to the whole workspace: {reason}")
                    job = suite_job(options.root, suite, None, arguments)
            options.announce(f"Running {job.name}")
            statuses.append(run_plainly(job))
    return next(filter(None, statuses), 0)
