"""Whether the user's script ran to its end. Python does not tell its exit handlers."""

import opcode
import sys
import threading
from types import FrameType


class Script:
    """The top-level code that is running now: a script, or a statement of a notebook or prompt."""

    def __init__(self) -> None:
        self._frame = next(iter(_top_level_frames()), None)

    @property
    def was_cut_off(self) -> bool:
        """Whether an exception has ended it. `sys.exit` is one, and leaves no other trace."""
        frame = self._frame
        if frame is None or threading.current_thread() is not threading.main_thread():
            return False  # another thread cannot tell
        if frame in _top_level_frames():  # it is still running
            return False
        last_instruction = opcode.opname[frame.f_code.co_code[frame.f_lasti]]
        return not last_instruction.startswith("RETURN")


def _top_level_frames() -> list[FrameType]:
    """The innermost first. There are several if a tool, such as a debugger, runs the script."""
    frames = []
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") == "__main__":
            frames.append(frame)
        frame = frame.f_back
    return frames
