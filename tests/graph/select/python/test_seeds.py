"""Kinds of diff, of file and of project."""

import os

import pytest

PROJECT = {
    "m.py": 'def f(a, b=1):\n    return {"k": a}\n\n\ndef g(): ...\n',
    "tests/test_m.py": "import m\n\n\ndef test_f():\n    m.f(1)\n\n\ndef test_g():\n    m.g()\n",
}


def test_an_unknown_base_is_an_error_with_the_fetch_command(repo):
    message = repo(PROJECT).error("affected", "origin/main")
    assert "git fetch origin +refs/heads/main:refs/remotes/origin/main" in message


def test_one_diff_from_the_merge_base(repo):
    project = repo(PROJECT)
    project.git("checkout", "-qb", "topic")
    project.edit("m.py", "def g(): ...", "def g(): 1").commit()
    project.edit("m.py", "def g(): 1", "def g(): ...").edit("m.py", '"k"', '"j"').commit()
    project.git("checkout", "-q", "main")
    project.edit("m.py", "def g(): ...", "def g(): 2").commit()
    assert project.affected("main", "--rev", "topic") == {"tests/test_m.py::test_f"}


@pytest.mark.parametrize(
    "text",
    [
        '# note\ndef f(a, b=1):  # why\n    return {"k": a}\ndef g(): ...\n',
        "def f(\n    a,\n    b = 1,\n):\n\treturn ({\n\t\t'k': a,\n\t})\n\ndef g():\n    ...\n",
        'def g(): ...\ndef f(a, b=1):\n    return {"k": a}\n',
        "\ufeff" + PROJECT["m.py"].replace("\n", "\r\n"),
    ],
)
def test_comments_and_formatting_select_nothing(selects, text):
    assert selects(PROJECT, {"m.py": text}) == set()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x = (1)", "x = (1,)"),
        ("a[1]", "a[1,]"),
        ("(a + b) * c", "a + b * c"),
        ('"a b"', '"a  b"'),
        ('"a"', 'b"a"'),
        ("if a:\n        b\n    c", "if a:\n        b\n        c"),
        ('f"{a=}"', 'f"{a = }"'),
        ("f(a, b)", "f((a, b))"),
        ("for x in a: ...", "for x, in a: ..."),
    ],
)
def test_what_only_looks_like_formatting_is_a_change(selects, old, new):
    files = PROJECT | {"m.py": f"def f():\n    0\n    {old}\ndef g(): ...\n"}
    assert selects(files, ("m.py", old, new)) == {"tests/test_m.py::test_f"}


@pytest.mark.parametrize(("old", "new"), [(b"\x80", b"\xa3"), (b"cp1252", b"cp1251")])
def test_source_in_another_encoding_is_compared_by_its_bytes(check, old, new):
    source = b'# coding: cp1252\ndef sign(): return "\x80"\n'
    files = {"m.py": source, "tests/test_m.py": "import m\ndef test_it(): assert ord(m.sign()) == 0x20AC\n"}
    check(files, {"m.py": source.replace(old, new)})


def test_an_edited_or_added_test_selects_itself(selects):
    edits = [
        ("tests/test_m.py", "m.f(1)", "m.f(2)"),
        ("tests/test_m.py", "def test_g", "def test_new(): ...\ndef test_g"),
        {"tests/test_n.py": "def test_n(): ..."},
    ]
    assert selects(PROJECT, edits) == {
        "tests/test_m.py::test_f",
        "tests/test_m.py::test_new",
        "tests/test_n.py",
    }


def test_a_deleted_test_is_not_named(selects):
    assert selects(PROJECT, ("tests/test_m.py", "def test_g():\n    m.g()\n", "")) == set()


@pytest.mark.parametrize("new", ["", "def h(): ..."])
def test_a_deleted_or_renamed_function_selects_the_users_of_its_old_name(check, new):
    check(PROJECT, ("m.py", "def g(): ...", new))


def test_a_new_function_that_hides_a_built_in(check):
    files = {
        "m.py": "def f(x): return len(x)\n",
        "tests/test_m.py": "import m\ndef test_a(): ...\ndef test_f(): assert m.f([1])\n",
    }
    check(files, ("m.py", "def f", "def len(x): ...\ndef f"))


@pytest.mark.parametrize("edit", [("    def a(self): return 2\n", ""), ("    x = 1\n", "    b = None\n")])
def test_an_override_that_comes_or_goes(check, edit):
    files = {
        "m.py": (
            "class A:\n    def a(self): ...\n    def b(self): ...\n"
            "class B(A):\n    x = 1\n    def a(self): return 2\n"
        ),
        "tests/test_m.py": "import m\ndef test_b(): assert m.B().b() or m.B().a()\ndef test_a(): m.A().a()\n",
    }
    check(files, ("m.py", *edit), left_out=["tests/test_m.py::test_a"])


DATA = """
    --- pkg/__init__.py
    --- pkg/m.py
    import pathlib, jinja2
    HERE = pathlib.Path(__file__).parent
    def schema(): return (HERE / "schema.sql").read_text()
    PAGES = jinja2.Environment(loader=jinja2.PackageLoader("pk" + "g"))
    def page(): return PAGES.get_template("page.html").render()
    def any_file(name): return (HERE / name).read_text()
    def language(code): return (HERE / f"text_{code}.po").read_text()
    --- pkg/schema.sql
    old
    --- pkg/text_en.po
    old
    --- pkg/templates/page.html
    {% extends "base.html" %}
    --- pkg/templates/base.html
    old
    --- pkg/unnamed.bin
    old
    --- tests/cases/one.json
    old
    --- tests/test_m.py
    from pkg import m
    def test_schema(): assert "old" in m.schema()
    def test_page(): assert "old" in m.page()
    def test_language(): assert "old" in m.language("en")
    def test_unnamed(): assert "old" in m.any_file("demannu"[::-1] + ".b" + "in")
    --- tests/test_files.py
    import pathlib
    def test_cases(): assert all("old" in p.read_text() for p in pathlib.Path("tests", "cases").iterdir())
    def test_readme(): assert "old" in open("README.md").read()
    def test_guides(): assert all("old" in p.read_text() for p in pathlib.Path("guides").glob("*.rst"))
    def test_stray(): assert "old" in open("yarts"[::-1]).read()
    --- README.md
    old
    --- guides/start.rst
    old
    --- docs/pkg/cases.md
    old
    --- stray
    old
"""


@pytest.mark.parametrize(
    ("path", "left_out"),
    [
        ("pkg/schema.sql", ["tests/test_m.py::test_page"]),
        ("pkg/text_en.po", ["tests/test_bystander.py"]),
        ("pkg/templates/base.html", ["tests/test_bystander.py"]),
        ("pkg/unnamed.bin", ["tests/test_bystander.py"]),
        ("README.md", ["tests/test_m.py", "tests/test_files.py::test_guides"]),
        ("guides/start.rst", ["tests/test_m.py"]),
        ("tests/cases/one.json", []),
        ("stray", []),
    ],
)
def test_a_file_that_is_not_python(check, path, left_out):
    check(DATA, (path, "old", "new"), left_out)


def test_prose_in_a_folder_that_only_a_setting_names(check):
    check("""
        --- docs/guide.md
        old
        --- site.cfg
        docs
        --- build.py
        import pathlib
        def pages():
            return [p.read_text() for p in pathlib.Path(open("site.cfg").read().strip()).glob("*.md")]
        --- tests/test_m.py
        import build
        def test_it(): assert "old" in build.pages()[0]
    """)


def test_prose_that_nothing_names_selects_nothing(selects):
    assert selects(DATA, ("docs/pkg/cases.md", "old", "new")) == set()


def test_data_behind_a_symbolic_link(check, repo):
    project = repo("""
        --- pkg/__init__.py
        def f(): return open("pkg/current.json").read()
        --- other/__init__.py
        NAME = "v1.json"
        --- other/v1.json
        old
        --- tests/test_m.py
        import pkg
        def test_m(): assert "old" in pkg.f()
        --- tests/test_bystander.py
        def test_bystander(): ...
    """)
    os.symlink("../other/v1.json", project.root / "pkg/current.json")
    project.commit()
    check(project)


MANIFESTS = {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1.0"\n[tool.ruff]\nline-length = 88\n',
    "requirements.txt": "pyyaml==6.0.1\nmypy==1.16\npytest==8.4\n",
    "shop.py": "import yaml\ndef load(text): return yaml.safe_load(text)\n",
    "tests/test_load.py": "import shop\ndef test_load(): shop.load('1')\n",
    "tests/test_version.py": "from importlib import metadata\ndef test_version(): metadata.version('x')\n",
    "tests/test_shown.py": "def test_shown(snapshot): ...\n",
    "tests/__snapshots__/test_shown.ambr": "old",
}


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("pyproject.toml", "88", "99"), set()),
        (("requirements.txt", "1.16", "1.17"), set()),
        ({".mcp.json": "{}", "report.xml": "<testsuites/>"}, set()),
        (("requirements.txt", "6.0.1", "6.0.2"), {"tests/test_load.py"}),
        (("pyproject.toml", "1.0", "1.1"), {"tests/test_version.py::test_version"}),
        (("tests/__snapshots__/test_shown.ambr", "old", "new"), {"tests/test_shown.py"}),
        (("requirements.txt", "8.4", "9.0"), "all"),
        ({"build.rb": "puts 1"}, "all"),
    ],
)
def test_manifests_and_the_files_of_tools(selects, edit, expected):
    assert selects(MANIFESTS, edit) == expected


def test_a_changed_link_or_submodule_is_never_nothing(repo):
    project = repo(PROJECT)
    os.symlink("m.py", project.root / "link")
    assert project.affected() == "all"
    (project.root / "link").unlink()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{project.git('rev-parse', 'HEAD')},vendor")
    assert project.affected("HEAD", "--staged") == "all"


def test_each_project_has_its_own_directory(repo):
    project = repo("""
        --- lib/pyproject.toml
        --- lib/src/core/__init__.py
        def f(): return "old"
        --- lib/tests/test_core.py
        import core
        def test_f(): core.f()
        def test_no(): ...
        --- app/pytest.ini
        --- app/test_app.py
        from core import f
        def test_app(): f()
        def test_no(): ...
    """)
    project.edit("lib/src/core/__init__.py", "old", "new")
    tests = [(test["directory"], test["id"]) for test in project.json("affected", "HEAD")["tests"]]
    assert tests == [("app", "app/test_app.py::test_app"), ("lib", "lib/tests/test_core.py::test_f")]
    project.commit()
    project.write({"app/pytest.ini": "[pytest]\n"})
    assert project.affected() == {"app/test_app.py"}


def test_no_known_test_is_not_none(repo):
    project = repo({"m.py": "x = 1"}).write({"m.py": "x = 2"})
    assert project.json("affected", "HEAD")["widenings"] == ["m.py changed, and no tests are known"]
    assert "--command" in project.error("affected", "HEAD", "--run")


RULES = """
[affected]
always = ["tests/test_smoke.py"]
ignore = ["tools/"]
edges = [{ paths = ["tools/schema.*"], tests = ["tests/test_m.py"] }]
"""


@pytest.mark.parametrize(
    ("path", "more"), [("tools/x.dat", set()), ("tools/schema.dat", {"tests/test_m.py"})]
)
def test_rules_in_config(selects, path, more):
    files = PROJECT | {"rag.toml": RULES, "tests/test_smoke.py": "def test_smoke(): ..."}
    assert selects(files, {path: "new"}) == {"tests/test_smoke.py", *more}


def test_a_rule_that_names_no_test_selects_everything(selects):
    assert selects(PROJECT | {"rag.toml": RULES}, ("m.py", '"k"', '"j"')) == "all"


def test_an_empty_diff_parses_nothing(project_with, monkeypatch):
    project = project_with(PROJECT)
    monkeypatch.setattr("gitrag.index.languages.source.parser_for", lambda _: pytest.fail("it parsed"))
    assert project.affected() == set()


@pytest.mark.parametrize(
    ("option", "flag", "left_out"),
    [
        ("", "'--version'", True),
        ("", "'--' + 'version'", True),
        ("", "open('flag.txt').read()", True),
        (", '-V'", "'-V'", False),
    ],
)
def test_a_new_version_is_seen_through_the_flag_that_prints_it(check, site, option, flag, left_out):
    # As an editable install would, this gives the version that the manifest has now.
    (site / "installed.py").write_text(
        "import tomllib\nfrom importlib import metadata\n"
        "metadata.version = lambda _: tomllib.load(open('pyproject.toml', 'rb'))['project']['version']\n"
    )
    files = {
        "pyproject.toml": '[project]\nname = "shop"\nversion = "1.0"\n'
        '[tool.pytest.ini_options]\naddopts = "-p installed"\n',
        "flag.txt": "--version",
        "shop.py": f"import click\n@click.command()\n@click.version_option({option and 'None' + option})\n"
        "def cli(): ...\n",
        "tests/test_flag.py": "import shop, click.testing\ndef test_first(): ...\n"
        f"def test_it(): assert '1.0' in click.testing.CliRunner().invoke(shop.cli, [{flag}]).output\n",
        "tests/test_run.py": "import shop\ndef test_first(): ...\ndef test_run(): shop.cli.callback()\n",
    }
    check(files, ("pyproject.toml", "1.0", "1.1"), ["tests/test_run.py::test_run"] if left_out else [])


@pytest.mark.parametrize(
    "read",
    [
        "pathlib.Path('shop', 'a', name).read_text()",
        "next(pathlib.Path('shop').rglob('*.txt')).read_text()",
        "[p.read_text() for p in pathlib.Path('shop').rglob(chr(42)) if p.stem == 'esac'[::-1]][0]",
    ],
)
def test_a_package_s_name_alone_does_not_lead_to_the_data_of_its_tests(check, read):
    files = dict.fromkeys(["shop/__init__.py", "shop/a/__init__.py", "shop/a/tests/__init__.py"], "") | {
        "shop/m.py": f"import pathlib\ndef read(name): return {read}\ndef label(): return 'shop'\n",
        "shop/a/tests/case.txt": "old",
        "shop/a/tests/test_a.py": "def test_a(): ...\n",
        "tests/test_m.py": "from shop import m\ndef test_it(): assert m.read('tests/case.txt') == 'old'\n"
        "def test_label(): m.label()\n",
    }
    check(files, left_out=["tests/test_m.py::test_label"])
