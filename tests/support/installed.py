"""For building examples/two_nodes.c against an installed library, as the manual says."""

import re
import subprocess

from motekey.common import toolchain

GREETINGS = [
    "node 1 handshake: ok",
    "node 1 received: hello",
    "node 2 handshake: ok",
    "node 2 received: hello",
]
# Today's, and the first release's, which must go on working.
TWO_NODES = [
    toolchain.ROOT / folder / "two_nodes.c" for folder in ("examples", "tests/guide/release")
]
MANUAL = (toolchain.ROOT / "docs/guide/library.md").read_text()


def shell(command, folder):
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 and not done.stderr, done.stderr
    return done.stdout


def build_as_the_manual_says(compiler, folder):
    (command,) = re.findall(rf"^{compiler} .*two_nodes\.c(?:.*\\\n)*.*", MANUAL, re.MULTILINE)
    shell(f"{command} -Wall -Wextra", folder)
