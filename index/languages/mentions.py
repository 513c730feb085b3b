"""The parts of a piece of text that may name a file, a module, a symbol or a command."""

import re
from collections.abc import Sequence
from functools import lru_cache

from gitrag.index.languages.source import Source

IMPORT = "import "  # marks a module that code inside the text imports
_LONGEST = 200
_WHOLE = re.compile(r"[\w.:/\\*?@+-]+")
_COMPOUND = re.compile(r"(?<![\w./\\*-])[\w*-]*+(?:[./\\]++[\w*-]*+(?::\w++)?)++|(?<![\w-])\w++:\w++")
_IMPORTS = re.compile(
    r"\bfrom ([A-Za-z_][\w.]*+) import\b ?\(?([\w, ]*)"
    r"|(?:^|[;>:'\"]|\\n)[ \t]{0,40}import ([\w., ]+)|(?<!\S)-m ([\w.]+)",
    re.MULTILINE,
)
_COMMAND = re.compile(r"[a-z][\w-]*(?= )")
_ENDS_AS_FILE_NAME = re.compile(r"\w\.\w{1,8}\Z")
_JOINS_WORDS = re.compile(r"[./\\]|:\w")  # every compound has this, which is far quicker to search for


def file_mentions(source: Source) -> list[str]:
    lines = dict.fromkeys(source.text.split("\n"))
    return list(dict.fromkeys([word for line in lines for word in _in_text(line + " ")]))


@lru_cache(maxsize=4096)
def mentions(text: str) -> Sequence[str]:
    """A word stays whole; longer text gives its dotted names and paths, its imports and its first word."""
    if _WHOLE.fullmatch(text):
        return [text] if len(text) <= _LONGEST else []
    return _in_text(text)


def _in_text(text: str) -> list[str]:
    found: list[str] = []
    if "." in text or "/" in text or ":" in text:
        for part in filter(_JOINS_WORDS.search, text.split()):
            found += _compounds(part)
        if len(text) <= _LONGEST and _ENDS_AS_FILE_NAME.search(text[-10:]) and "\n" not in text:
            found.append(text)
    if "import" in text or "-m" in text:
        for package, names, modules, program in _IMPORTS.findall(text):
            listed = [words[0] for item in (names or modules).split(",") if (words := item.split())]
            dotted = [f"{package}.{name}" for name in listed] if package and listed else listed
            found += [IMPORT + name for name in dotted or [package or program]]
    if command := _COMMAND.match(text):
        found.append(command[0] + " ")
    return found


def _compounds(text: str) -> list[str]:
    words = (word.rstrip(".") for word in _COMPOUND.findall(text))
    return [word for word in words if len(word) <= _LONGEST and not word.isalnum()]
