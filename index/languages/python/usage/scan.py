"""A first look at a Python file, without a parser. It tells which files are worth parsing."""

import re
import string

import msgspec

from gitrag.index.languages.mentions import mentions
from gitrag.index.languages.source import Source

_SEPARATORS = (string.punctuation.replace("_", "") + string.whitespace).encode()
_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
# All that stands between two quotes on a line. Half of it is outside any string, but no string is missed.
_QUOTED = re.compile(r"""["']([^"'\n]{1,200})(?=["'])""")
_PLACEHOLDER = re.compile(r"\{[^{},]*\}|%(?:\(\w+\))?[-+#.\d]*[sdr]")
_MAY_NAME = re.compile(r"[./]\w|\w/|^\w+:\w+$|^[\w*-]+(?: |\.?$)").search
_IMPORT = re.compile(r"[\n:;][ \t]*(?:from +(\w[\w.]*) +import\b *\(?\s*(\w*)|import +([\w., ]+))")
_STAR_IMPORT = re.compile(r"import *\*")
_PATH_EDIT = re.compile(
    r"(?:sys\.path(?:\.[aie]|\[| \+?=)|syspath_prepend|addsitedir|PYTHONPATH)(.*(?:(?<=[(,\[])\n.*)*)"
)
_ASSIGNMENT = re.compile(r"\n[ \t]*(\w+) *=(.*)")
_HEADER = re.compile(r"\n([ \t]*)(?:(?:async +)?def +(\w+)|class +(\w+)(?:\(([^)]*))?)")


class ClassOutline(msgspec.Struct, array_like=True, gc=False):
    bases: list[str]
    methods: list[str]


class Scan(msgspec.Struct, array_like=True, gc=False):
    """Code, comments and strings are not told apart, so each field may hold too much."""

    words: str  # each distinct one, between spaces
    strings: list[str]  # see `quoted`
    imports: list[str]  # dotted and absolute
    functions: list[str]  # those at the top level
    classes: dict[str, ClassOutline]
    has_examples: bool  # for doctest
    has_star_import: bool
    path_edits: list[str]  # the words of the lines that change `sys.path`, and of the variables in them


def words_of(text: str) -> list[str]:
    return text.encode().translate(_TO_SPACES).decode().split()


def quoted(code: str) -> list[str]:
    """The quoted texts that may name a file, a module or a command, with `*` for each placeholder."""
    texts = filter(_MAY_NAME, dict.fromkeys(_QUOTED.findall(code)))
    found: list[str] = []
    for text in texts:
        found += [text] if text.isidentifier() else mentions(_PLACEHOLDER.sub("*", text))
    return found


def scan(source: Source) -> Scan:
    text = "\n" + source.text
    words = b" ".join(dict.fromkeys(source.data.translate(_TO_SPACES).split())).decode(errors="replace")
    strings = list(dict.fromkeys(quoted(text)))
    functions, classes = _outline(text)
    has_examples, has_star_import = ">>>" in text, bool(_STAR_IMPORT.search(text))
    return Scan(
        words,
        strings,
        _imports(text),
        functions,
        classes,
        has_examples,
        has_star_import,
        _path_edits(text, words),
    )


def _path_edits(text: str, words: str) -> list[str]:
    if not ("sys" in words and "path" in words) and "PYTHONPATH" not in words and "addsitedir" not in words:
        return []
    found = words_of(" ".join(_PATH_EDIT.findall(text)))
    values = _ASSIGNMENT.findall(text) if found else []
    for name, value in reversed(values):
        if name in found:
            found += words_of(value)
    return list(dict.fromkeys(found))


def _imports(text: str) -> list[str]:
    found = []
    for package, first_name, modules in _IMPORT.findall(text):
        if package:
            found.append(f"{package}.{first_name}".rstrip("."))
        found += [item.split()[0] for item in modules.split(",") if item.strip()]
    return list(dict.fromkeys(found))


def _outline(text: str) -> tuple[list[str], dict[str, ClassOutline]]:
    functions: list[str] = []
    classes: dict[str, ClassOutline] = {}
    current, member_indent = None, ""
    for indent, function, class_name, bases in _HEADER.findall(text):
        if not indent and function:
            functions.append(function)
            current = None
        elif not indent:
            current = classes[class_name] = ClassOutline(re.findall(r"[\w.]+", bases), [])
            member_indent = ""
        elif current is not None:
            member_indent = member_indent or indent
            if function and indent == member_indent:
                current.methods.append(function)
    return functions, classes
