"""How the tracer hears of each call: by `sys.monitoring` from Python 3.12, and by hooks before that."""

from __future__ import annotations

import gc
import sys

from .imports import after_import
from .tracer import Tracer, address

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

_FREE_TOOL_IDS = (4, 3)  # the others are meant for debuggers, coverage, profilers and optimisers


class Monitoring:
    """Code that does not matter is switched off after its first call, and then costs nothing."""

    def __init__(self, tracer: Tracer) -> None:
        self._monitoring: Any = vars(sys)["monitoring"]
        monitoring, off = self._monitoring, self._monitoring.DISABLE
        started, note_resumed = tracer.start_callback(off), tracer.note_resumed

        def resumed(code: CodeType, _: int) -> object:
            return None if note_resumed(code) else off

        self._tool = next(tool for tool in _FREE_TOOL_IDS if monitoring.get_tool(tool) is None)
        monitoring.use_tool_id(self._tool, "rag")
        monitoring.register_callback(self._tool, monitoring.events.PY_START, started)
        monitoring.register_callback(self._tool, monitoring.events.PY_RESUME, resumed)
        monitoring.set_events(self._tool, monitoring.events.PY_START | monitoring.events.PY_RESUME)
        self.audit_handlers: dict[str, Callable[..., None]] = {}

    def watch_again(self) -> None:
        self._monitoring.restart_events()

    def was_interrupted(self) -> bool:
        return False

    def stop(self) -> None:
        self._monitoring.set_events(self._tool, 0)


class Hooks:
    """The trace hook is cheaper. When coverage or a debugger wants it, we move to the profile hook."""

    def __init__(self, tracer: Tracer) -> None:
        note_call = tracer.note_call
        self._tracing, self._interrupted, self._is_own_change = True, False, False

        def trace(frame: FrameType, _: str, __: object) -> None:
            if self._tracing:
                note_call(address(frame.f_code), frame)

        def profile(frame: FrameType, event: str, _: object) -> None:
            if event == "call":
                note_call(address(frame.f_code), frame)

        def note_collection(phase: str, _: object) -> None:
            tracer.collecting_in = sys._getframe().f_back if phase == "start" else None

        gc.callbacks.append(note_collection)
        self._trace, self._profile = trace, profile
        self.audit_handlers: dict[str, Callable[..., None]] = {
            "sys.settrace": self._give_up_tracing,
            "sys.setprofile": self._note_other_profiler,
        }
        after_import("threading", lambda threading: threading.setprofile(profile))
        if sys.gettrace() is None:
            sys.settrace(trace)
        else:
            self._use_profile_hook()

    def _use_profile_hook(self) -> None:
        self._tracing, self._is_own_change = False, True
        sys.setprofile(self._profile)
        self._is_own_change = False

    def _give_up_tracing(self, *_: object) -> None:
        if self._tracing and sys.gettrace() is self._trace:
            self._use_profile_hook()

    def _note_other_profiler(self, *_: object) -> None:
        if not self._is_own_change and sys.getprofile() is self._profile:
            self._interrupted = True

    def watch_again(self) -> None:
        """These hooks are never switched off for any code."""

    def was_interrupted(self) -> bool:
        """Whether calls may have gone unseen since this was last asked. Python drops a hook that raises."""
        is_lost = (
            sys.gettrace() is not self._trace if self._tracing else sys.getprofile() is not self._profile
        )
        interrupted, self._interrupted = self._interrupted or is_lost, False
        if is_lost and sys.getprofile() is None:
            self._use_profile_hook()
        return interrupted

    def stop(self) -> None:
        self._tracing = False
        if sys.getprofile() is self._profile:
            sys.setprofile(None)
