"""What a file's text shows of its dependencies, found without parsing it.

This costs a fraction of a parse, so test selection reads it of every file and then parses only a few.
A syntax error hides none of it.
"""

import re
from collections.abc import Iterable
from typing import Literal

import msgspec

from gitrag.index.languages.mentions import IMPORT, file_mentions, mentions
from gitrag.index.languages.processes import source_starts_process
from gitrag.index.languages.source import Source

Listing = Literal["no", "named folders", "any folder"]


class LexicalFacts(msgspec.Struct, array_like=True, gc=False):
    known: bool = True  # False: the file could not be read, so it may depend on anything
    imports: list[str] = []  # of a script or a Go file; `*` stands for a part that is computed
    strings: list[str] = []  # the words and paths in its strings, with `*` likewise
    embeds: list[str] = []  # globs, from its own folder
    has_tests: bool = False
    handles_paths: bool = False
    lists_folders: Listing = "no"
    starts_processes: bool = False  # of a script, its imports tell
    reads_line_numbers: bool = False
    passes_on_require: bool = False  # so that any call may be an import
    is_program: bool = False  # Go's package `main`
    is_constrained: bool = False  # by a Go build constraint


_BLOCK_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)"
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_CHARACTER = r"'(?:[^'\\\n]|\\.\w*+)'"
_JVM_TOKEN = (
    rf'(?P<comment>//.*|{_BLOCK_COMMENT})|(?P<string>"""(?s:.*?)"""|{_STRING})|{_CHARACTER}|`[^`\n]*`'
)
_TOKEN = {
    "go": rf"(?P<comment>//.*|{_BLOCK_COMMENT})|(?P<string>{_STRING}|`[^`]*`)|{_CHARACTER}",
    "rust": rf"(?P<comment>//.*|{_BLOCK_COMMENT})|{_CHARACTER}"
    r'|(?P<string>\b[bc]?r(?P<hashes>#*)"(?s:.*?)(?:"(?P=hashes)|\Z)|"(?s:[^"\\]|\\.)*+")',
    "java": _JVM_TOKEN,
    "kotlin": _JVM_TOKEN,
}
_JVM_TESTS = r"@(?:[\w.]+\.)?(?:\w*Test|Test(?:Factory|Template)|Property|Theory|RunWith|Suite|Nested)\b"
_TESTS = {"go": r'"testing"', "rust": r"#\[[\w:(]*test\b", "java": _JVM_TESTS, "kotlin": _JVM_TESTS}
_DELIMITERS = re.compile(r'^[bcr]*#*["`]+|["`]+#*$')
_BETWEEN_QUOTES = re.compile(r"""["'`]([^"'`\n]{1,500})(?=["'`])""")
_PLACEHOLDER = re.compile(r"%[-+#\d.]*[a-z]|\$?\{[\w:.?]*\}|\$\w+")
_PATH_TYPES = re.compile(r'"(?:os|path|io/)|\b(?:fs|path)::|Path|File|Resource|\binclude_\w+!')
_GO_IMPORTS = re.compile(r'\bimport\b\s*+(?:\([^()]*\)|[\w.]*+\s*+["`][^"`\n]*["`])')
_GO_EMBED = re.compile(r"^[ \t]*//go:embed[ \t]+(.*)", re.MULTILINE)
_GO_EMBEDDED = re.compile(r'["`](?:all:)?([^"`]+)["`]|(?:all:)?(\S+)')
_GO_CONSTRAINT = re.compile(r"^//(?:go:build|\s*\+build)\s", re.MULTILINE)

# A pattern that starts with a plain word is searched for many times faster, hence the odd order in these.
_COMMENT_LINES = re.compile(
    r"\n[ \t]*+(?://(?!/ <).*+|/\*\*(?:\n[ \t]*+\*(?!/)(?:(?!\*/).)*+)++\n[ \t]*+\*/)"
)
_STATIC_IMPORTS = [
    re.compile(rf"""{word}(?<!\w{word})\s*+["']([^"'\n]{{1,300}})["']""")
    for word in ("from", "import", "<reference path=")
]
_FIRST_ARGUMENT = (
    r"(?:<[^\n]{0,200}?>)?\s*+\((?:\s++|/\*[^\n]{0,200}?\*/|//.*+|import\()*+"
    r"""(?:["'`](?P<specifier>[^"'`\n]{1,300})["'`](?P<sum>\s*+\+)?)?"""
)
_IMPORT_CALLS = [
    re.compile(callee + _FIRST_ARGUMENT)
    for callee in (
        r"import(?<!\wimport)(?:Actual|Mock|\.meta\.glob\w*)?",
        r"require(?<!\wrequire)(?:Actual|Mock|\.context)?",
        r"\.(?:\w*[mM]ock\w*Module|mock|doMock)",
    )
]
_CHOICES = re.compile(r"\{[\w.,-]*\}")
_SUBSTITUTION = re.compile(r"\$\{[^{}\n]{0,200}\}")
_IMPORT_IN_MARKUP = re.compile(
    r"""@jsxImportSource\s+([^\s*]+)|<(?:script|style|template)\b[^<>]{0,200}?\bsrc=["']([^"'\n]+)"""
)
_ENVIRONMENT = re.compile(r"@(?:jest|vitest)-environment\s+([^\s*]+)")
_SCRIPT_TESTS = [
    re.compile(rf"{word}(?<![\w.]{word})\s*+[.(]")
    for word in ("describe", "context", "suite", "it", "specify", "test")
]
_REQUIRE_AS_VALUE = re.compile(
    r"(?m)(?:^|[(,]|[^=!]=)\s*+require\s*+(?:[),;]|$)|\b(?!require\b)\w++\s*+=\s*+(?:module\.)?createRequire\("
)
_STYLE_RULE = re.compile(r"(?:@(?:import|use|forward|require|value)|composes|url(?=\())\b([^;{]{1,300})")

# Variables that a package manager sets from a file's text, or to a file's path.
_SET_FROM_FILES = {"npm_package_": "package.json", "PKG_README": "readme*", "PKG_LICENSE_FILE": "licen*"}
_LISTING = re.compile(
    r"(?:\b(?:(?:read|open)dir(?:Sync)?|glob(?:by)?(?:\.sync|Sync)?|fg(?:\.\w+)?|Read[dD]ir(?:names)?|read_dir)"
    r"|\b(?:filepath|fs|afero|doublestar)\.(?:Walk\w*|Glob)|\bParseDir|\bWalk(?:Dir|Builder)::new"
    r"|\bFiles\.(?:walk\w*|list|find|newDirectoryStream)|\.(?:listFiles|listDirectoryEntries|walkTopDown))"
    r"\((?P<folder>(?:[^(),\n]|\((?:[^()\n]|\([^()\n]*+\))*+\))*+)"
)
_NAMES_A_FOLDER = re.compile(r"""["'`][./*]*+\w[^"'`\s]*+["'`]|(?i:te?mp(?!l))""")
_LINE_NUMBERS = re.compile(
    r"[^\W_], *\w+ *:?= *runtime\.Caller\(|\bruntime\.CallersFrames\b|\.FileLine\(|\bL(?:short|long)file\b"
    r"|\b(?:line|column)!|\bLocation::caller\b|\bgetLineNumber\b|\bstackTrace\b.*\.lineNumber\b|\bprepareStackTrace\b"
    r"|\.stack\b[!?]?\)?\.(?:split|match|to[A-Z])|(?:exec|match|test|parse)\([\w.()]{1,40}\.stack\b"
)
# Each alternative above has one of these.
_LINE_NUMBER_WORDS = (
    *("runtime.Caller", ".FileLine(", "Lshortfile", "Llongfile", "line!", "column!", "Location::caller"),
    *("getLineNumber", "stackTrace", "prepareStackTrace", ".stack"),
)


def extract_lexical_facts(source: Source) -> LexicalFacts:
    if source.language.name in _TOKEN:
        return _of_compiled(source.text, source.language.name)
    if source.language.resolver == "javascript":
        return extract_script_facts(source)
    return LexicalFacts(strings=[word for word in file_mentions(source) if "." in word or "/" in word])


def _files_behind_variables(code: str) -> list[str]:
    return [file for variable, file in _SET_FROM_FILES.items() if variable in code]


def _words_in(strings: Iterable[str]) -> list[str]:
    return sorted({word for text in set(strings) for word in mentions(text) if not word.startswith(IMPORT)})


def _listing(code: str) -> Listing:
    """Whether code lists folders, and whether a string gives each, in the call or through a variable."""
    lines = _lines_with(("dir", "Dir", "glob", "Glob", "fg", "alk", "Files"), code)
    folders = {call["folder"] for call in _LISTING.finditer(lines)}
    for folder in folders:
        variables = "|".join(re.findall(r"\w+", folder))
        values = re.findall(rf"\b(?:{variables})\b[\w :,]{{0,40}}=(?![=>])(.*)", code) if variables else []
        if not any(map(_NAMES_A_FOLDER.search, (folder, *values))):
            return "any folder"
    return "named folders" if folders else "no"


def _of_compiled(text: str, language: str) -> LexicalFacts:
    strings: list[str] = []
    comments: list[str] = []

    def without_comment(token: re.Match[str]) -> str:
        if token["comment"]:
            comments.append(token[0])
            return " "
        if token["string"]:
            strings.append(_DELIMITERS.sub("", token[0]))
        return token[0]

    code = re.sub(_TOKEN[language], without_comment, text)
    nests_comments = language in ("rust", "kotlin") and any(c[1] == "*" and "/*" in c[2:] for c in comments)
    if nests_comments or (language == "kotlin" and "${" in code):
        # Comments and strings can nest here, so where a string starts is not certain.
        strings += _BETWEEN_QUOTES.findall(text if nests_comments else code)
    imports = []
    if language == "go":
        imports = [path for clause in _GO_IMPORTS.findall(code) for path in re.split('["`]', clause)[1::2]]
        if "C" in imports:
            strings += [re.sub(r"(?<!\S)-[IL]", "", comment) for comment in comments]
    elif language == "rust":
        strings += _BETWEEN_QUOTES.findall("\n".join(c for c in comments if c[2:3] in ("/", "!", "*")))
    elif "ResourceBundle" in code:
        strings += [string.replace(".", "/") for string in strings]  # a bundle is named as a class is
    strings += _files_behind_variables(code)
    texts = (_PLACEHOLDER.sub("*", string.replace("\\\\", "/")) for string in set(strings) - set(imports))
    # `classpath:app.xml` names a file, and so does `${SRCDIR}/../lib`.
    parts = {part.strip() for word in _words_in(texts) for part in word.split(":")}
    return LexicalFacts(
        imports=imports,
        strings=sorted({part[part.find("../") :] if "*/../" in part else part for part in parts} - {""}),
        embeds=["".join(glob) for line in _GO_EMBED.findall(text) for glob in _GO_EMBEDDED.findall(line)],
        has_tests=bool(re.search(_TESTS[language], code)),
        handles_paths=bool(_PATH_TYPES.search(code)),
        lists_folders=_listing(code),
        starts_processes=source_starts_process(language, code),
        reads_line_numbers=_reads_line_numbers(code),
        is_program=bool(re.match(r"\s*package\s+main\b", code)),
        is_constrained=bool(_GO_CONSTRAINT.search(text)),
    )


def _lines_with(words: tuple[str, ...], text: str) -> str:
    """Cuts a text down before a slow pattern is searched for."""
    present = [word for word in words if word in text]
    lines = (line for word in present for line in text.split("\n") if word in line)
    return "\n".join(lines)


def extract_script_facts(source: Source) -> LexicalFacts:
    """Only a parser can tell a script's strings from its comments, regular expressions and markup.

    So this takes all that stands between two quotes, which is more than the strings and the imports.
    """
    code = _COMMENT_LINES.sub("", source.text)
    text = _SUBSTITUTION.sub("*", code)
    imports = [_called_import(call) for pattern in _IMPORT_CALLS for call in pattern.finditer(code)]
    for pattern in _STATIC_IMPORTS:
        parts = pattern.split(text)  # by turns, the text between two imports and a specifier
        imports, text = imports + parts[1::2], "".join(parts[::2])
    imports += [file or f"{runtime}/jsx-runtime" for runtime, file in _IMPORT_IN_MARKUP.findall(source.text)]
    imports += ["*"] if "enableAutomock" in text or "autoMockOn" in text else []
    templates = text.split("`")
    if len(templates) % 2:  # the backticks pair up
        templates = templates[1::2]
    strings = _BETWEEN_QUOTES.findall("\n".join([text, *_SUBSTITUTION.findall(code)]))
    strings += [template for template in templates if "\n" in template] + _ENVIRONMENT.findall(source.text)
    strings += _files_behind_variables(code)
    strings += ["node"] if re.search(r"process\.(?:execPath|argv0|argv\[0\])", text) else []
    return LexicalFacts(
        imports=[specifier for specifier in dict.fromkeys(imports) if specifier],
        strings=_words_in(_CHOICES.sub("*", string) if "{" in string else string for string in set(strings)),
        has_tests="import.meta.vitest" in text or any(pattern.search(text) for pattern in _SCRIPT_TESTS),
        handles_paths="__dirname" in code or "import.meta" in code,
        lists_folders=_listing(text),
        reads_line_numbers=_reads_line_numbers(text),
        passes_on_require=bool(_REQUIRE_AS_VALUE.search(_lines_with(("require", "Require"), text))),
    )


def _reads_line_numbers(code: str) -> bool:
    return _LINE_NUMBERS.search(_lines_with(_LINE_NUMBER_WORDS, code)) is not None


def _called_import(call: re.Match[str]) -> str:
    if not call["specifier"]:
        return "*"
    specifier = _SUBSTITUTION.sub("*", call["specifier"])
    if call[0].startswith("import.meta"):
        return re.sub(r"[?{\[(].*[}\])]|\?", "*", specifier)
    if call[0].startswith("require.context"):
        return f"{specifier}/*"
    return f"{specifier}*" if call["sum"] else specifier


def included_styles(source: Source) -> list[str]:
    """The last step of each path that a stylesheet or a component's styles may include."""
    words = (word for rule in _STYLE_RULE.findall(source.text) for word in re.findall(r"[\w./@~-]+", rule))
    names = {word.rpartition("/")[2] for word in words}
    return sorted(names | {f"_{name}" for name in names})  # Sass adds the underscore of a partial
