"""A program that runs beside a test, whose lines the test waits for."""

import re
import signal
import subprocess
import threading

PATIENCE_S = 120  # only a test that fails waits so long


class Running:
    """`lines` has its standard output and its errors together."""

    def __init__(self, command, **how):
        self.lines, self._read, self._is_over = [], 0, False
        self._news = threading.Condition()
        self.process = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **how,
        )
        self._reader = threading.Thread(target=self._listen, daemon=True)
        self._reader.start()

    def _listen(self):
        with self.process.stdout as lines:
            for line in lines:
                with self._news:
                    self.lines.append(line.rstrip("\n"))
                    self._news.notify_all()
        with self._news:
            self._is_over = True
            self._news.notify_all()

    def expect(self, pattern, patience_s=PATIENCE_S, anywhere=False):
        """The match in the next line that has one, after the line that was last expected.

        `anywhere` searches all lines, and does not count as expecting one.
        """
        unread = 0 if anywhere else self._read

        def search():
            nonlocal unread
            for line in self.lines[unread:]:
                unread += 1
                if match := re.search(pattern, line):
                    return match
            return self._is_over

        with self._news:
            found = self._news.wait_for(search, patience_s)
        assert isinstance(found, re.Match), f"no {pattern!r} in:\n{self.said}"
        self._read = self._read if anywhere else unread
        return found

    @property
    def said(self):
        return "\n".join(self.lines)

    def stop(self, number=signal.SIGINT):
        """As Ctrl-C would, if it still runs. Gives its exit status."""
        self.process.send_signal(number)
        try:
            return self.process.wait(PATIENCE_S)
        finally:
            self.process.kill()
            self._reader.join(PATIENCE_S)
