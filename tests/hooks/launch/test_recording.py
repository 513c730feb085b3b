"""`rag record` and `rag affected --run`, with the real runners."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gitrag.graph.select.recorded import storage
from gitrag.index.git.repository import Repository

pytestmark = pytest.mark.usefixtures("plain_pytest")

PRODUCT = """
    --- m.py
    import functools
    def left(): return 1
    def right(): return 2
    def choose(side): return left() if side else right()
    def slow(): return 3
    @functools.cache
    def cached(): return slow()
    def shared(): return 4
"""
CASES = """
    import unittest, m
    class TestSides(unittest.TestCase):
        def test_left(self): m.choose(1)
        def test_right(self): m.choose(0)
    class TestCache(unittest.TestCase):
        def test_1(self): m.cached()
        def test_2(self): m.cached()
        def test_3(self): m.cached()
    class TestShared(unittest.TestCase):
        @classmethod
        def setUpClass(cls): m.shared()
        def test_a(self): ...
        def test_b(self): ...
"""
FILES = f"{PRODUCT}    --- test_m.py{CASES}"
DJANGO = """
    --- manage.py
    import os, sys
    from django.core.management import execute_from_command_line
    if __name__ == "__main__":
        os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
        execute_from_command_line(sys.argv)
    --- settings.py
    SECRET_KEY = "a"
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}
    TEST_RUNNER = "own.Runner"
    GREETING = "hello"
    --- own.py
    from django.test.runner import DiscoverRunner
    class Runner(DiscoverRunner): ...
    --- test_database.py
    from django.conf import settings
    from django.test import TestCase, TransactionTestCase
    class Flushes(TransactionTestCase):
        def test_flushes(self): ...
    class RollsBack(TestCase):
        def test_setting(self): settings.GREETING
"""


def after(project, old, path="m.py"):
    selected = project.edit(path, old, f"{old} + 1").affected()
    project.git("checkout", "-q", path)
    return {test.rpartition("test_")[2] for test in selected}


def assert_is_sharp(project):
    assert after(project, "return 1") == {"left"}
    assert after(project, "return 3") == {"1", "2", "3"}
    assert after(project, "return 4") == {"a", "b"}


@pytest.mark.parametrize(
    "arguments",
    [
        ("--", "-p", "xdist.plugin", "-n", "2"),
        ("--", "-p", "pytest_cov", "--cov=m", "--cov-report="),
        ("--command", f'"{sys.executable}" -m unittest'),
    ],
    ids=["xdist", "coverage", "unittest"],
)
def test_runners(repo, arguments):
    assert_is_sharp(repo(FILES).record(*arguments))


@pytest.mark.parametrize("arguments", [(), ("--", "--parallel", "2")], ids=["alone", "parallel"])
def test_django_with_a_runner_of_its_own(repo, arguments, capfd):
    project = repo(FILES + DJANGO).record(*arguments)
    assert_is_sharp(project)
    assert after(project, '"hello"', "settings.py") == {"setting"}
    capfd.readouterr()
    assert (
        project.edit("m.py", "return 1", "return 5").run("affected", "HEAD", "--run", *arguments).exit_code
        == 0
    )
    assert "Ran 1 test " in capfd.readouterr().err


def other_pythons():
    found = [shutil.which(f"python3.{minor}") for minor in (9, 13)]
    found += [next(Path.home().glob(f".pyenv/versions/3.{minor}.*/bin/python"), None) for minor in (9, 13)]
    works = [
        str(one) for one in found if one and subprocess.run([one, "-V"], capture_output=True).returncode == 0
    ]
    return works or [sys.executable]


@pytest.mark.parametrize("python", other_pythons())
def test_an_environment_without_rag_and_modules_that_hide_standard_ones(repo, python, monkeypatch):
    hiding = {
        f"{name}.py": "raise SystemExit('imported')\n" for name in ("json", "typing_extensions", "socket")
    }
    project = repo(FILES).write(hiding)
    project.commit()
    project.record("--command", f'"{python}" -m unittest')
    monkeypatch.setenv("RAG_ENVIRONMENT", storage.stored(Repository(project.root))[0].recording.environment)
    assert_is_sharp(project)


def ran(project, *arguments):
    result = project.run("record", *arguments)
    assert result.exit_code == 0, result.output
    return int(result.stderr.rpartition("Ran ")[2].split()[0])


def contents(project):
    """For each subject, the ids of the tests that used it."""
    (recording,) = (one.recording for one in storage.stored(Repository(project.root)))
    tests = {
        subject: recording.tests_using(subject) for subject in recording.used_by if subject.kind == "code"
    }
    return {
        subject.name: {test for position, test in enumerate(recording.ids) if bits >> position & 1}
        for subject, bits in tests.items()
    }


def test_a_recording_that_is_kept_current_equals_a_new_one(repo):
    chance, count = random.Random(7), 6

    def function(number):
        callee = chance.randrange(number + 1, count + 2)
        return f"def f{number}(): {f'f{callee}()' if callee < count else 'pass'}\n"

    functions = [function(number) for number in range(count)]
    tests = {number: f"def test_{number}(): m.f{number}()\n" for number in range(count)}
    project = repo({"m.py": "".join(functions), "test_m.py": "import m\n" + "".join(tests.values())})
    assert ran(project) == count
    assert ran(project) == 0
    for step in range(3):
        edited = chance.randrange(count)
        functions[edited] = function(edited)
        del tests[chance.choice(sorted(tests))]
        tests[10 + step] = f"def test_{10 + step}(): m.f{chance.randrange(count)}()\n"
        project.write(
            {"m.py": "".join(functions), "test_m.py": "import m\n" + "".join(tests.values())}
        ).commit()
        assert ran(project) <= count
    kept_current = contents(project)
    assert ran(project, "--all") == count
    assert kept_current == contents(project)


def test_one_run_both_gates_and_records(repo, capfd):
    project = repo(FILES).record().edit("test_m.py", "m.choose(0)", "m.choose(1)")
    project.commit()
    result = project.run("affected", "HEAD~", "--run", "--record")
    assert (result.exit_code, "Ran 1 of 7 tests" in result.stderr) == (0, True)
    assert after(project, "return 1") == {"left", "right"}
    assert (
        project.edit("m.py", "return 1", "1 / 0").run("affected", "HEAD", "--run", "--record").exit_code == 1
    )
    assert project.run("record").exit_code == 1


def test_shards_are_read_as_one_recording(repo):
    project = repo(FILES).write({f"test_{name}.py": "def test_it(): ...\n" for name in "abcdef"})
    project.commit()
    first = ran(project, "--shard", "1/2")
    assert len(project.edit("m.py", "return 1", "return 5").affected()) > 1  # the other part is unknown
    project.git("checkout", "m.py")
    assert 0 < first == 13 - ran(project, "--shard", "2/2") < 13
    assert_is_sharp(project)


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_a_run_that_is_killed_or_cannot_start_leaves_the_recording_whole(repo):
    project = repo(FILES).record()
    refs = project.git("for-each-ref", "refs/rag")
    project.edit("m.py", "return 1", "import os; os.kill(os.getpid(), 9)")
    assert "killed" in project.error("record")
    assert "unchanged" in project.error("record", "--command", "false")
    assert project.git("for-each-ref", "refs/rag") == refs


def test_only_a_clean_recording_is_pushed_and_a_shallow_clone_can_use_it(repo, tmp_path):
    project = repo(FILES)
    project.git("clone", "-q", "--bare", ".", str(tmp_path / "remote"))
    project.git("remote", "add", "origin", str(tmp_path / "remote"))
    project.edit("m.py", "return 2", "return 22").record()
    assert "clean commit" in project.error("recording", "push")
    project.commit()
    project.write({"notes.txt": "untracked"}).record().json("recording", "push")
    (project.root / "notes.txt").unlink()
    project.edit("m.py", "return 22", "return 2").commit()
    project.git("push", "-q", "origin", "main")
    project.git("clone", "-q", "--depth=1", (tmp_path / "remote").as_uri(), str(tmp_path / "clone"))
    clone = type(project)(tmp_path / "clone")
    assert clone.json("recording", "list")["recordings"] == {}
    assert len(clone.json("recording", "fetch")["recordings"]) == 1
    assert after(clone, "return 3") == {"1", "2", "3", "right"}  # the last has changed since


@pytest.mark.parametrize("copy_comes_first", [True, False])
def test_a_run_of_an_installed_release_is_not_merged_with_a_run_of_the_project(
    repo, tmp_path, monkeypatch, copy_comes_first
):
    test = "from shop import m\ndef test_f(): m.f()\n"
    project = repo({"src/shop/__init__.py": "", "src/shop/m.py": "def f(): return 1\n", "test_a.py": test})
    project.write({"test_b.py": test, "test_other.py": "def test_other(): ...\n"}).commit()
    installed = type(project)(tmp_path / "site-packages").write(
        {
            "shop/__init__.py": "",
            "shop/m.py": "def f(): return 0\n",
            "shop-1.dist-info/METADATA": "Name: shop\n",
            "shop-1.dist-info/top_level.txt": "shop\n",
        }
    )
    first, second = installed.root, project.root / "src"
    if not copy_comes_first:
        first, second = second, first
    monkeypatch.setenv("PYTHONPATH", str(first))
    warning = "ran an installed copy of src/shop/m.py"
    assert (warning in project.run("record").stderr) == copy_comes_first
    monkeypatch.setenv("PYTHONPATH", str(second))
    project.edit("test_a.py", "m.f()", "m.f(); m.f()").commit()
    said = project.run("record").stderr
    assert "Recording anew" in said
    assert (warning in said) != copy_comes_first
    selected = project.edit("src/shop/m.py", "1", "2").affected()
    assert {test.partition("::")[0] for test in selected} == {"test_a.py", "test_b.py"}


def test_a_plugin_that_reads_source_selects_nothing_and_arguments_are_not_kept(repo, tmp_path, monkeypatch):
    (tmp_path / "plugin.py").write_text(
        "def pytest_collection_finish(): open('m.py').close()\n"
        "def load(name): return open(name).read() if name.endswith('.txt') else name\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    loading = "import plugin\ndef test_load(): plugin.load('a.txt'), plugin.load('hunter' + '2')\n"
    project = repo(FILES).write({"a.txt": "", "test_load.py": loading})
    project.commit()
    project.record("--", "-p", "plugin")
    assert after(project, "return 1") == {"left"}
    [(_, recording, _)] = storage.stored(Repository(project.root))
    assert {subject.name for subject in recording.used_by if subject.kind == "file name"} == {"a.txt"}


def test_a_test_may_ask_for_a_path_that_cannot_exist(repo):
    asking = (
        "import os\ndef test_odd():\n    for name in ('a\\0b', 'x' * 5000, 'a\\nb', '\\udcff', '\\ud800'):\n"
    )
    project = repo(FILES).write({"test_odd.py": asking + "        os.path.exists(name)\n"})
    project.commit()
    assert after(project.record(), "return 1") == {"left"}


GARBAGE = """
    --- pytest.ini
    [pytest]
    pythonpath = .
    --- m.py
    def rows():
        yield 1
    class Handle:
        def __del__(self):
            return 2
    --- conftest.py
    import gc
    gc.disable()
    def pytest_sessionfinish():
        gc.collect()
    --- test_m.py
    import m
    def test_generator():
        cycle = [m.rows()]
        cycle.append(cycle)
        next(cycle[0])
    def test_other():
        pass
"""


def test_a_generator_that_is_collected_after_the_tests_counts_for_the_one_that_started_it(repo):
    project = repo(GARBAGE).record()
    assert project.edit("m.py", "yield 1", "yield 3").affected() == {"test_m.py::test_generator"}


def test_a_finalizer_counts_for_the_test_that_made_the_object(repo):
    project = repo(GARBAGE).write(
        {
            "test_m.py": "import gc, m\ndef test_a(): gc.collect()\n"
            "def test_makes():\n    one = m.Handle()\n    one.cycle = one\n"
            "def test_other(): pass\ndef test_z(): gc.collect()\n"
        }
    )
    project.commit()
    selected = project.record().edit("m.py", "return 2", "return 3").affected()
    assert "test_m.py::test_makes" in selected and "test_m.py::test_other" not in selected


def test_a_file_that_a_partial_recording_lacks_counts_with_all_its_tests(repo):
    project = repo(FILES).write({"test_more.py": "def test_a(): ...\ndef test_b(): ...\ndef test_c(): ...\n"})
    project.commit()
    whole = project.edit("m.py", "return 1", "return 5").json("affected", "HEAD")["total"]
    project.edit("m.py", "return 5", "return 1").record("--", "--ignore=test_more.py")
    assert project.edit("m.py", "return 1", "return 5").json("affected", "HEAD")["total"] == whole
