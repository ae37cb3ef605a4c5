"""Driving a program in a real terminal."""

import shlex
import time
import uuid

from box import Box


class Terminal:
    """A program in its own tmux server, as a person sees it."""

    def __init__(self, box: Box, command: list[str]) -> None:
        self.box = box
        self.tmux = ("tmux", "-u", "-L", uuid.uuid4().hex)
        # The pane outlives the program, and the Ctrl-C that ends it, so that its end can be seen.
        script = f"trap : INT; {shlex.join(command)}; trap '' INT; echo Program ended; sleep 60"
        box.output(*self.tmux, "new-session", "-d", "-x", "200", "-y", "80", script)

    def screen(self) -> str:
        return self.box.output(*self.tmux, "capture-pane", "-p", "-J")

    def wait_for(self, text: str, pressing: str | None = None) -> str:
        deadline = time.monotonic() + 40
        while text not in (screen := self.screen()):
            assert time.monotonic() < deadline, f"{text!r} is not on the screen:\n{screen.rstrip()}"
            if pressing:
                self.press(pressing)
            time.sleep(0.2)
        return screen

    def press(self, key: str) -> None:
        self.box.output(*self.tmux, "send-keys", key)

    def type(self, line: str) -> None:
        time.sleep(0.5)  # The prompt is drawn before it takes keys.
        self.box.output(*self.tmux, "send-keys", "-l", line)
        self.wait_for(line)
        time.sleep(0.5)  # Or Enter counts as part of a paste.
        self.press("Enter")

    def answer(self, key: str) -> None:
        """Answers the dialog on the screen, which is drawn before it takes keys."""
        time.sleep(1.5)
        self.press(key)

    def close(self) -> None:
        try:
            time.sleep(0.5)  # The stop hook runs after the last answer is drawn.
            self.wait_for("Program ended", pressing="C-c")
        finally:
            self.box.run(*self.tmux, "kill-server")
