"""`motekey gateway`, run as a user does."""

import json
import subprocess
import sys
import threading
import time
from contextlib import contextmanager


def wait_for(condition, seconds=120):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end
        time.sleep(0.02)
    return found


class Running:
    """Gathers `messages` and `notes`, unless standard output is given a place of its own."""

    def __init__(self, process):
        self.process, self.messages, self.notes = process, [], []
        streams = (process.stdout, self.messages, json.loads), (process.stderr, self.notes, str)
        self.threads = [threading.Thread(target=self._gather, args=each) for each in streams]
        for thread in self.threads:
            thread.start()

    @staticmethod
    def _gather(stream, found, convert):
        for line in stream or ():
            found.append(convert(line))

    def said(self, words):
        return sum(words in note for note in self.notes)

    def wait_for(self, words):
        wait_for(lambda: self.said(words) or not self.threads[1].is_alive())
        assert self.said(words), self.notes

    def end(self, signal=None):
        """Gives the exit status."""
        if signal:
            self.process.send_signal(signal)
        self.process.wait(60)
        for thread in self.threads:
            thread.join()
        assert not self.said("Traceback"), "".join(self.notes)
        return self.process.returncode


@contextmanager
def gateway(*options, stdout=subprocess.PIPE):
    command = [sys.executable, "-m", "motekey", "gateway", *map(str, options)]
    with subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, text=True) as process:
        running = Running(process)
        try:
            yield running
        finally:
            running.end(9)
