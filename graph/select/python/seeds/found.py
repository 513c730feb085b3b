"""The nodes that a change touches directly."""

from dataclasses import dataclass, field
from typing import NamedTuple

from gitrag.graph.select.python.nodes import Node


class Seed(NamedTuple):
    node: Node
    origin: str  # the id of what changed
    line: int = 1
    doubt: str = ""  # why this is wider than the change itself


@dataclass
class Seeds:
    plain: list[Seed] = field(default_factory=list)
    docstrings: list[Seed] = field(default_factory=list)  # these count only for tests that read docstrings
    everything: dict[str, str] = field(default_factory=dict)  # the reason, by the directory of a suite
