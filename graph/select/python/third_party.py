"""What is known of code outside the repository. A library that is not listed as harmless may do anything."""

import builtins
import os
import re
import sys
from functools import cache

from gitrag.index.languages.processes import python_starts_process
from gitrag.index.languages.python.usage.facts import Call

# Third-party packages that keep what they are given only in the objects that they return, and load no
# project file unless a string names it.
_SELF_CONTAINED = frozenset(
    """
    pytest _pytest pytest_asyncio hypothesis mock parameterized freezegun time_machine responses respx
    typing_extensions six packaging attr attrs pydantic pydantic_core annotated_types msgspec
    click click_default_group typer rich colorama tqdm tabulate wcwidth pygments markdown_it
    yaml toml tomli tomli_w tomlkit orjson ujson simplejson dateutil pytz tzdata platformdirs dotenv
    numpy scipy pandas matplotlib sklearn sympy networkx PIL cv2 lxml bs4 regex more_itertools cachetools
    jinja2 markupsafe itsdangerous werkzeug flask starlette fastapi asgiref multipart python_multipart
    requests urllib3 httpx httpcore h11 aiohttp certifi idna chardet charset_normalizer cryptography jwt
    anyio trio sniffio exceptiongroup tenacity IPython ipywidgets graphviz pygraphviz pydot
    """.split()  # noqa: SIM905
)
# Even those have a few functions that change them for the whole process.
_CONFIGURES = re.compile(
    r"\.(?:\w*register|add_|set_|connect|install|load_(?:dotenv|profile)|seed|use|init|style)[^.]*$"
)
_FRAMEWORKS = (
    "django",
    "sqlalchemy",
    "celery",
    "alembic",
    "setuptools",
    "pkg_resources",
    "sphinx",
    "__main__",
)
# The parts of the standard library that leave nothing behind for other code to find.
_STATELESS = re.compile(
    r"(?:abc|argparse|array|ast|base64|binascii|bisect|builtins|bz2|calendar|collections|configparser|contextlib"
    r"|contextvars|copy|csv|dataclasses|datetime|decimal|difflib|enum|fnmatch|fractions|functools|getpass|glob"
    r"|gzip|hashlib|heapq|hmac|html|http|inspect|io|ipaddress|itertools|json|keyword|math|numbers|operator"
    r"|marshal|pickle|pathlib|platform|pprint|queue|re|reprlib|secrets|shlex|statistics|string|struct|textwrap|time|tomllib"
    r"|traceback|types|typing|unicodedata|unittest|urllib\.parse|uuid|weakref|zlib|zoneinfo"
    r"|os\.(?:path|get\w+|environ\.get|fspath|PathLike|urandom|cpu_count|listdir|stat)|shutil\.which"
    r"|sys\.(?:_?get\w+|intern|exc_info|platform|version\w*|modules\.get)|importlib\.(?:metadata|resources|util)"
    r"|logging\.(?:getLogger|\w*(?:Handler|Formatter|Filter|Adapter))|warnings\.(?:warn|deprecated|catch_warnings)"
    r"|random\.(?!seed|setstate)\w+|ctypes\.(?:c_\w+|wintypes|POINTER|Structure)"
    r"|(?:threading|asyncio|random)\.(?:[A-Z]\w+|local|is\w+))(?:\..*)?"
)
# Even those have a few functions that change the whole process.
_CONFIGURES_STANDARD = re.compile(r"[\w.]+\.(?:\w*register_\w+|setcontext|field_size_limit|tzset)")
# The parts of a framework that only make objects, and register none of them.
_STATELESS_IN_FRAMEWORK = re.compile(
    r"(?:django\.(?:forms|http|shortcuts|views|core\.(?:validators|exceptions|signing)"
    r"|utils\.(?:decorators|functional|html|safestring|text|translation\.\w*gettext\w*)"
    r"|contrib\.auth\.(?:decorators|mixins|forms)|urls\.(?:path|re_path|include|reverse_lazy)|db\.transaction)"
    r"|rest_framework\.(?:serializers|fields|views|viewsets|generics|permissions|decorators|exceptions))(?:\..*)?"
)
# The usual names of functions and methods that change neither their arguments nor their object.
READ_ONLY = re.compile(
    r"len|is\w+|has\w+|get(?:attr)?|type|str|repr|int|float|bool|min|max|sum|any|all|sorted|enumerate|zip|range"
    r"|list|tuple|dict|set|frozenset|print|items|keys|values|copy|deepcopy|index|count|union|intersection"
    r"|difference|format|join|r?split|[lr]?strip|replace|lower|upper|encode|decode|startswith|endswith|compile"
    r"|match|fullmatch|search|sub|findall|finditer|debug|info|warn|warning|error|exception|parametrize|wraps"
)
# Those of them that have a use other than to give a result.
_REPORTS = ("print", "debug", "info", "warn", "warning", "error", "exception")
_PLAIN_DECORATORS = ("parametrize", "wraps")

# The standard library is a closed set, so naming its few ways to do a thing clears all the rest.
LOADS_BY_NAME = re.compile(
    r"builtins\.__import__|importlib\.(?:import_module|__import__)|pydoc\.\w+|pkgutil\.resolve_name"
    r"|runpy\.run_module"
)
# What web frameworks call their ways to do so. These are known by their last name.
LOADS_A_SETTING = frozenset({"import_string", "import_from_string", "from_object", "from_envvar"})
# These look a model's forward references up among the names of the module that calls them.
READS_CALLERS_NAMES = frozenset({"model_rebuild", "update_forward_refs"})
LOADS_ANYTHING = re.compile(
    r"importlib\.(?:util\.spec_from_\w+|machinery\.\w+(?:Loader|Finder))|pkgutil\.(?:iter_modules|walk_packages)"
    r"|runpy\.run_path|imp\.load_\w+|zipimport\..*|doctest\.[a-zD]\w+|sys\.meta_path.*"
)
LOADER_WORDS = frozenset(
    {"__import__", "importlib", "pydoc", "pkgutil", "runpy", "imp", "zipimport", "doctest", "meta_path"}
    | {"modules", "exec", "__path__"}
    | LOADS_A_SETTING
)
PROCESS_WORDS = frozenset(
    {name for name in dir(os) if python_starts_process(f"os.{name}") == "yes"}
    | {"startfile", "executable", "create_subprocess_exec", "create_subprocess_shell", "Popen"}
    | {"run_process", "open_process"}
)
METADATA = re.compile(r"(?:importlib[._]metadata|pkg_resources)\b.*|.*\.version_option")
METADATA_WORDS = frozenset({"metadata", "importlib_metadata", "pkg_resources", "version_option"})
# These are known by their last name, whatever they are called on.
LISTING = frozenset({"glob", "rglob", "iglob", "listdir", "scandir", "walk", "iterdir", "copytree"})
READING = frozenset({"open", "read", "read_text", "read_bytes"})
SOURCE_READERS = frozenset({"getsource", "getsourcelines", "getsourcefile", "getfile", "__code__"})
READ_DOCSTRINGS = ("click", "typer", "fastapi", "starlette", "pydantic", "rich")  # for help, or a schema
DOC_READERS = frozenset({"__doc__", "getdoc", "render_doc", "help"})

# Programs that start none of the project's code.
PLAIN_PROGRAMS = frozenset(
    {"git", "hg", "echo", "cat", "ls", "true", "false", "sleep", "uname", "which", "stty"}
)
# Fixtures of pytest and its common plugins that ask for none of a project's own.
PLAIN_FIXTURES = frozenset(
    """
    self cls request tmp_path tmp_path_factory tmpdir tmpdir_factory monkeypatch capsys capsysbinary capfd
    capfdbinary capteesys caplog recwarn pytestconfig cache record_property record_testsuite_property
    doctest_namespace subtests mocker benchmark snapshot anyio_backend anyio_backend_name
    anyio_backend_options
    """.split()  # noqa: SIM905
)
# Fixtures that a plugin asks for on every test's behalf, if the project defines them.
PLUGIN_FIXTURE = re.compile(
    r"_?(?:django_db|anyio_backend|event_loop|vcr|celery|browser|base_url|unused_tcp|aiolib)\w*"
)


def is_standard(dotted: str) -> bool:
    return dotted.partition(".")[0] in sys.stdlib_module_names


def is_well_known(top: str) -> bool:
    """Whether a top-level name is surely that of a library, even if no manifest asks for it."""
    return is_standard(top) or top in _SELF_CONTAINED or top in _FRAMEWORKS


def is_unknown(dotted: str) -> bool:
    """Whether a name is of a library that may keep what it is given, or load project files."""
    return not is_standard(dotted) and dotted.partition(".")[0] not in _SELF_CONTAINED


def only_reads(call: Call) -> bool:
    """Whether a call has a harmless name and is used as that name suggests.

    `port = table.get("port")` is. `@app.get("/")` and `settings.set("port", 80)` are not.
    """
    if not READ_ONLY.fullmatch(call.name):
        return False
    if call.purpose == "decoration":
        return call.name in _PLAIN_DECORATORS
    if hasattr(builtins, call.callee):
        return True
    return call.name in _REPORTS if call.purpose == "effect" else call.name != "set"


def may_share_its_result(dotted: str) -> bool:
    """A class gives a new object. A function may give one that its library keeps."""
    is_class = dotted.rpartition(".")[2][:1].isupper()
    return not is_class and (keeps_state(dotted) or dotted == "logging.getLogger")


def keeps_subclasses(base: str) -> bool:
    return (is_unknown(base) and keeps_state(base)) or base == "yaml.YAMLObject"


@cache
def keeps_state(dotted: str) -> bool:
    """Whether a call may leave something behind, other than in its result and its arguments."""
    if is_standard(dotted):
        return not _STATELESS.fullmatch(dotted) or _CONFIGURES_STANDARD.fullmatch(dotted) is not None
    if _STATELESS_IN_FRAMEWORK.fullmatch(dotted):
        return False
    return is_unknown(dotted) or _CONFIGURES.search(dotted) is not None
