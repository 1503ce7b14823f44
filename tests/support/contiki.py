"""Builds the Contiki-NG module under a stand-in for that system (tests/contiki/mock/)."""

import hmac
import os
import struct
import subprocess
import sys
import zlib
from contextlib import ExitStack
from pathlib import Path

LINE = "include $(shell $(MOTEKEY) contiki path)/motekey.mk\n"
SYSTEM = f"include {Path(__file__).parents[1]}/contiki/mock/system.mk\n"
TICKS = 128  # in the mock board's second


def make(folder, *arguments, text=LINE + SYSTEM):
    (folder / "Makefile").write_text("all: program\n" + text)
    settings = [f"MOTEKEY={sys.executable} -m motekey", f"MOTEKEY_PYTHON={sys.executable}"]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("MAKE")}
    return subprocess.run(
        ["make", "-rj2", *settings, *arguments],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )


def built(folder, target, *arguments):
    done = make(folder, f"TARGET={target}", *arguments)
    assert done.returncode == 0, done.stderr
    return folder


def settings(**changed):
    """The environment of the mock board, which board.c and flash.c explain."""
    defaults = {"ID": 3, "TURNS": 2, "ACK_WAIT": 400, "FLASH": "", "CUT": 0, "DUD": 0}
    return {key: str(value) for key, value in (defaults | changed).items()}


def seeds(image):
    slots = image[16:52], image[52:88]
    return [slot[:32] for slot in slots if zlib.crc32(slot[:32]).to_bytes(4, "little") == slot[32:]]


def after(seed, *generated):
    """By docs/internals/node.md. The stand-in's random_rand() always gives these four first."""
    pool = bytes(32)
    for noise in (struct.pack("<4H", 0x3C6E, 0x4750, 0xD1CC, 0xAAF9), *generated):
        pool = hmac.digest(pool, b"\x03" + noise, "sha256")
    return hmac.digest(hmac.digest(seed, b"\x03" + pool, "sha256"), b"\x01", "sha256")


class Air(ExitStack):
    """Mock boards, a tick at a time."""

    def __init__(self):
        super().__init__()
        self.boards, self.lines, self.frames = {}, {}, []
        self.carries = lambda sender, frame: True
        self.are_in_range = lambda sender, node: sender != node
        self.typed = {}  # at each node's console, in the next tick

    def boot(self, folder, node, **changed):
        """A node that runs already loses its power first."""
        if node in self.boards:
            self.boards[node].kill()
            self.boards[node].wait()
        environment = settings(ID=node, TURNS=10**9, AIR=1, **changed)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        board = subprocess.Popen(folder / "program", env=environment, **pipes)
        self.boards[node], self.lines[node] = self.enter_context(board), []

    def tick(self):
        frames = []
        for node, board in self.boards.items():
            while (line := board.stdout.readline().decode(errors="replace")) != "tick\n":
                assert line, f"node {node} has stopped"
                if line.startswith("frame "):
                    frames.append((node, bytes.fromhex(line.split()[1])))
                else:
                    self.lines[node].append(line.strip())
        frames = [(sender, frame) for sender, frame in frames if self.carries(sender, frame)]
        self.frames += frames
        for node, board in self.boards.items():
            heard = [bytes([len(f)]) + f for sender, f in frames if self.are_in_range(sender, node)]
            typed = [bytes([0xFF, byte]) for byte in self.typed.pop(node, b"")]
            board.stdin.write(b"".join(heard + typed) + b"\0")
            board.stdin.flush()

    def run(self, seconds, until=lambda: False):
        for _ in range(seconds):
            for _ in range(TICKS):
                self.tick()
            if until():
                return


def is_unicast_data(frame):
    """Secured, with a request for an acknowledgement, and with no key index."""
    return frame[0] & 0x28 == 0x28 and not frame[21] & 0x18
