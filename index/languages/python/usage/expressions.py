"""Collecting the names, calls and strings of a piece of Python code."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from gitrag.index.languages.mentions import IMPORT, mentions
from gitrag.index.languages.python.syntax import literal, part, parts, string_pattern, targets, text
from gitrag.index.languages.python.usage.facts import CLASS, COMPUTED, RESULT, Call, Import, Purpose, Uses
from gitrag.index.languages.python.usage.scan import quoted

# The strings that these are given are messages or regular expressions, and name nothing.
_TAKES_PROSE = re.compile(
    r"re\.\w+|(?:.*\.)?(?:get_?[lL]ogger|getChild|warn|warning|debug|info|error|exception|critical)"
    r"|print|_|.*gettext\w*|.*(?:Error|Exception|Warning)"
)
_RUNS_A_STRING = ("skipif", "xfail", "timeit")
_STORES_IN_FIRST_ARGUMENT = ("setattr", "delattr")
# The second argument of these names an attribute of the first.
_NAMES_AN_ATTRIBUTE = re.compile(r"getattr|(?:.*\.)?(?:setattr|delattr|patch\.object)")
_STRINGS = ("string", "concatenated_string")
_DISPLAYS = ("list", "tuple", "set", "dictionary", "pair", "keyword_argument", "list_splat")
_LEAVES = ("integer", "float", "true", "false", "none", "comment", "pass_statement", "ellipsis")
_FIELD = re.compile(r"\{\w*\.([\w.]+)")  # for `str.format`
_DOTTED = re.compile(r"[A-Za-z_][\w.]*")
_OWN_CLASS = re.compile(r"(?:type\.\(\)|self\.__class__)(?=\.|$)")


def access_path(node: Node) -> str:
    kind = node.type
    if kind == "identifier":
        return text(node)
    if kind == "attribute":
        return f"{access_path(part(node, 'object'))}.{text(part(node, 'attribute'))}"
    if kind in ("call", "subscript"):
        return f"{access_path(node.children[0])}.{RESULT}"
    return ""


def imports_of(statement: Node, guarded: bool) -> Iterator[Import]:
    source = statement.child_by_field_name("module_name")
    package = "".join(text(source).split()) if source else ""
    if any(child.type == "wildcard_import" for child in statement.children):
        yield Import(package, "*", "", guarded)
    for item in statement.children_by_field_name("name"):
        is_aliased = item.type == "aliased_import"
        name = text(part(item, "name") if is_aliased else item)
        alias = text(part(item, "alias")) if is_aliased else ""
        yield Import(package, name, alias, guarded) if source else Import(name, "", alias, guarded)


class UseReader:
    """Local names are not told from global ones: one that hides a global counts as a use of it."""

    def __init__(self) -> None:
        self.uses = Uses()
        self.bound: list[str] = []  # by `for`, `with` and `:=`
        self.aliases: dict[str, list[str]] = {}  # after `row = table[key]`, storing in `row` changes `table`
        self._declared_global: set[str] = set()
        self._in_wrapper = False
        self._in_prose = False

    def finish(self) -> Uses:
        uses = self.uses
        uses.writes = [
            _OWN_CLASS.sub(CLASS, path) for written in uses.writes for path in self._behind(written)
        ]
        uses.calls += [
            Call(path, call.passed, deferred=call.deferred, purpose=call.purpose)
            for call in uses.calls
            for path in self._behind(call.callee)[1:]
        ]
        return uses

    def _behind(self, path: str) -> list[str]:
        """An access path, and the same from each value that its first name was given."""
        root, dot, rest = path.partition(".")
        sources = self.aliases.get(root, ()) if dot else ()
        return [path, *(f"{source}.{rest}" for source in sources)]

    def read(self, node: Node) -> None:
        _READERS.get(node.type, UseReader.read_children)(self, node)

    def read_statement(self, node: Node) -> None:
        self._read_for("effect", node)
        if node.type == "binary_operator":  # `first >> second` stands alone only if it changes one of them
            passed = tuple(filter(None, map(access_path, _operands(node))))
            self.uses.calls.append(Call("", passed, deferred=self._in_wrapper, purpose="effect"))

    def _read_for(self, purpose: Purpose, node: Node) -> None:
        if node.type == "call":
            self._call(node, purpose)
        else:
            self.read(node)

    def read_children(self, node: Node) -> None:
        for child in node.named_children:
            _READERS.get(child.type, UseReader.read_children)(self, child)

    def read_annotation(self, node: Node) -> None:
        self.read_children(node)
        if '"' in (written := text(node)) or "'" in written:
            self.uses.reads += _DOTTED.findall(written)

    def _skip(self, node: Node) -> None:
        pass

    def _name(self, node: Node) -> None:
        self.uses.reads.append(text(node))

    def _attribute(self, node: Node) -> None:
        names = []
        while node.type == "attribute":
            names.append(text(part(node, "attribute")))
            node = node.children[0]
        self.uses.attributes += names
        if node.type == "identifier":
            self.uses.reads.append(".".join([text(node), *reversed(names)]))
        else:
            self.read(node)

    def _keyword(self, node: Node) -> None:
        self.read(node.children[-1])

    def _string(self, node: Node) -> None:
        for child in node.named_children:
            if child.type == "interpolation":
                self.read_children(child)
        if not self._in_prose:
            written = text(node)
            self.uses.strings += quoted(written)
            if "{" in written:
                self.uses.attributes += [
                    name for field in _FIELD.findall(written) for name in field.split(".")
                ]
            if "\n" in written or "import" in written or len(written) > 200:
                self.read_prose(string_pattern(node))

    def read_prose(self, written: str) -> None:
        """A long text counts for the code that it imports, and for the last step of each path in it."""
        for found in mentions(written):
            if found.startswith(IMPORT):
                self.uses.strings.append(found)
            elif "." in (name := found.rpartition("/")[2]) and COMPUTED not in name:
                self.uses.strings.append(name)

    def _call(self, node: Node, purpose: Purpose = "result") -> None:
        function, given = node.children[0], node.children[-1]
        callee, arguments = access_path(function), parts(given) if given.type == "argument_list" else [given]
        self._read_for("decoration", function)
        was_in_prose = self._in_prose
        self._in_prose = bool(_TAKES_PROSE.fullmatch(callee))
        name = literal(arguments[1]) if len(arguments) > 1 and _NAMES_AN_ATTRIBUTE.fullmatch(callee) else None
        for position, argument in enumerate(arguments):
            self._read_holder(argument, name if position == 0 and name else "")
        values = [value for argument in arguments for value in _values(argument)]
        passed = tuple(filter(None, map(access_path, values)))
        strings = (string_pattern(value) for value in values if value.type == "string" and not self._in_prose)
        words = tuple(filter(str.isidentifier, strings))
        self._in_prose = was_in_prose
        texts = tuple(map(_text_of, arguments[:2]))
        call = Call(_OWN_CLASS.sub(CLASS, callee), passed, words, texts, self._in_wrapper, purpose)
        self.uses.calls.append(call)
        if callee in _STORES_IN_FIRST_ARGUMENT and passed:
            self._write(f"{passed[0]}.{RESULT}")
        if callee.rpartition(".")[2] in _RUNS_A_STRING:
            self.uses.reads += _DOTTED.findall(text(given))
        if callee in ("getattr", "hasattr"):
            self.uses.attributes += words

    def _comparison(self, node: Node) -> None:
        *others, last = node.named_children
        for child in others:
            self._operand(child)
        if last.type == "identifier" and node.children[-2].type in ("in", "not in"):
            self.uses.probes.append(text(last))
        else:
            self._operand(last)

    def _operand(self, node: Node) -> None:
        """A word that is only compared names nothing."""
        if not (literal(node) or "").isidentifier():
            self.read(node)

    def _assignment(self, node: Node) -> None:
        right, annotation = node.child_by_field_name("right"), node.child_by_field_name("type")
        self.store(node.children[0], right)
        if node.type == "augmented_assignment":
            self.read(node.children[0])
        for child in filter(None, (annotation, right)):
            self.read(child)

    def store(self, left: Node, value: Node | None) -> None:
        for target in targets(left):
            if target.type == "identifier":
                self._bind(text(target), value)
                continue
            self._write(access_path(target))
            holder, *keys = target.named_children or [target]
            if target.type == "subscript" and holder.type == "identifier":
                self.uses.probes.append(text(holder))
            elif holder is not target:
                self._read_holder(holder, text(keys[-1]) if target.type == "attribute" else "")
            for key in keys if target.type == "subscript" else ():
                self.read(key)

    def _read_holder(self, holder: Node, attribute: str) -> None:
        """To get or set one attribute of a module is not to use all of them."""
        self.read(holder)
        if attribute.isidentifier() and self.uses.reads[-1:] == [text(holder)]:
            self.uses.reads[-1] += f".{attribute}"

    def _bind(self, name: str, value: Node | None) -> None:
        if name in self._declared_global:
            self._write(name)
        elif value is not None:
            sources = (access_path(item) for item in _values(value))
            self.aliases.setdefault(name, []).extend(filter(None, sources))

    def _write(self, path: str) -> None:
        if not self._in_wrapper:
            self.uses.writes.append(path)

    def _loop(self, node: Node) -> None:
        left = part(node, "left")
        self.read_binding(left, part(node, "right"))
        for child in node.named_children:
            if child != left:
                self.read(child)

    def _named(self, node: Node) -> None:
        """`value as name`, or `name := value`."""
        first, last = node.named_children[0], node.named_children[-1]
        name, value = (last, first) if node.type == "as_pattern" else (first, last)
        self.read_binding(name, value)
        self.read(value)

    def read_binding(self, left: Node, value: Node) -> None:
        self.store(left, value)
        self.bound += [text(target) for target in targets(left) if target.type == "identifier"]

    def _deletion(self, node: Node) -> None:
        for child in parts(node):
            self.store(child, None)

    def _global(self, node: Node) -> None:
        self._declared_global.update(map(text, parts(node)))

    def _import(self, node: Node) -> None:
        for item in imports_of(node, guarded=True):
            self.uses.imports.append(item)
            self._bind(item.bound, None)

    def _nested_function(self, node: Node) -> None:
        self._bind(text(part(node, "name")), None)
        was_in_wrapper = self._in_wrapper
        self._in_wrapper |= "*" in text(part(node, "parameters"))
        self.read_children(node)
        self._in_wrapper = was_in_wrapper

    def _nested_class(self, node: Node) -> None:
        self._bind(text(part(node, "name")), None)
        self.read_children(node)

    def _decorator(self, node: Node) -> None:
        expression = node.named_children[0]
        self._read_for("decoration", expression)
        self.uses.calls.append(Call(access_path(expression), deferred=self._in_wrapper, purpose="decoration"))

    def _block(self, node: Node) -> None:
        for statement in node.named_children:
            if statement.type not in _STRINGS:  # a string on its own is documentation
                self.read_statement(statement)

    def _error(self, node: Node) -> None:
        """What the grammar could not make out may hold any name and any import."""
        self.read_children(node)
        self.uses.reads += _DOTTED.findall(text(node))
        self.read_prose(text(node))

    def _dotted_name(self, node: Node) -> None:
        self.uses.reads.append(text(node))


def _values(node: Node) -> list[Node]:
    """An expression, or the items of a list, a dictionary and the like."""
    if node.type not in _DISPLAYS:
        return [node]
    items = node.children[-1:] if node.type == "keyword_argument" else node.named_children
    return [value for item in items for value in _values(item)]


def _operands(node: Node) -> list[Node]:
    if node.type not in ("binary_operator", "parenthesized_expression"):
        return _values(node)
    return [operand for child in node.named_children for operand in _operands(child)]


def _text_of(argument: Node) -> str:
    """`f"{__name__}.{name}"` gives `.*`, a name relative to this package. A command gives its first word."""
    if argument.type == "keyword_argument":
        argument = argument.children[-1]
    if argument.type in ("list", "tuple") and argument.named_child_count:
        argument = argument.named_children[0]
    if argument.type not in (*_STRINGS, "binary_operator", "call"):
        return COMPUTED
    pattern = string_pattern(argument)
    is_relative = pattern.startswith("*.") and re.search(r"__name__|__package__", text(argument))
    return (pattern[1:] if is_relative else pattern)[:100]


_READERS: dict[str, Callable[[UseReader, Node], None]] = {
    **dict.fromkeys(_LEAVES, UseReader._skip),
    "identifier": UseReader._name,
    "dotted_name": UseReader._dotted_name,
    "attribute": UseReader._attribute,
    "keyword_argument": UseReader._keyword,
    "string": UseReader._string,
    "type": UseReader.read_annotation,
    "call": UseReader._call,
    "comparison_operator": UseReader._comparison,
    "assignment": UseReader._assignment,
    "augmented_assignment": UseReader._assignment,
    "for_statement": UseReader._loop,
    "as_pattern": UseReader._named,
    "named_expression": UseReader._named,
    "delete_statement": UseReader._deletion,
    "global_statement": UseReader._global,
    "import_statement": UseReader._import,
    "import_from_statement": UseReader._import,
    "function_definition": UseReader._nested_function,
    "class_definition": UseReader._nested_class,
    "decorator": UseReader._decorator,
    "block": UseReader._block,
    "ERROR": UseReader._error,
}
