"""A note as it appears in an answer."""

from typing import Literal

import msgspec

State = Literal["current", "changed", "missing"]


class NoteRow(msgspec.Struct, omit_defaults=True):
    id: str
    target: str  # the file or symbol, by the name that it has in this snapshot
    state: State  # whether that code is as it was when the note was written
    text: str
    author: str
    time: str
    lines: tuple[int, int] | None = None
    former: str = ""  # the target's name when the note was written
    conflicts: list[str] = []  # other texts that were given to the note at the same time

    def is_on(self, path: str, start: int, end: int) -> bool:
        if self.lines is None:
            return self.target == path
        return self.target.startswith(f"{path}::") and start <= self.lines[1] and self.lines[0] <= end
