"""The Cooja engine: the same emulated motes, hosted headless by the user's own Cooja."""

import os
import re
import select
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from motekey.common.errors import MotekeyError
from motekey.cooja import extension
from motekey.sim import cooja_scenario
from motekey.sim.cooja_protocol import RemoteMotes
from motekey.sim.plan import Plan
from motekey.sim.recorder import Host

_LAST_WORDS_S = 10  # for a Cooja that has hung up to finish its log
_WATCH_S = 0.25
_LOG_BYTES = 1 << 20
_COMPLAINT = re.compile(r"ERROR|Error|Exception")
_UNCAUGHT = re.compile(r"^Exception in thread ")
_DECORATION = re.compile(r"\x1b\[[0-9;]*m|\[[^\]\n]*\] \[[^\]\n]*\] - ")  # colour; thread, file


def check() -> None:
    """Raises an error that says what to install or set."""
    extension.find()


def _command(scenario: Path, answers: int) -> list[str]:
    # Relative paths, since Cooja splits one at a comma.
    java, *arguments = extension.headless_command(Path(scenario.name), Path())
    # Java is killed in the end, and would leave its file of counters behind.
    return [java, "-XX:-UsePerfData", f"-Dmotekey.answers=/dev/fd/{answers}", *arguments]


def _logged(log: Path, pattern: re.Pattern[str]) -> list[str]:
    """The first line of Cooja's output that matches, if any."""
    with log.open("rb") as file:
        lines = _DECORATION.sub("", file.read(_LOG_BYTES).decode(errors="replace")).splitlines()
    return [" ".join(line.split())[:400] for line in lines if pattern.search(line)][:1]


def _await_start(answers: int, log: Path) -> None:
    """When one of its threads dies as it loads, Cooja neither exits nor goes on."""
    while not select.select([answers], [], [], _WATCH_S)[0]:
        if cause := _logged(log, _UNCAUGHT):
            raise MotekeyError(f"Cooja failed to start: {cause[0]}")


def _why_lost(process: "subprocess.Popen[bytes]", log: Path) -> MotekeyError:
    with suppress(subprocess.TimeoutExpired):
        process.wait(_LAST_WORDS_S)
    status = process.returncode
    if status is None:
        how = "stopped answering"
    elif status < 0:
        how = f"was killed by signal {-status} ({signal.strsignal(-status)})"
    else:
        how = f"exited with status {status}"
    return MotekeyError(": ".join([f"Cooja {how} before the run ended", *_logged(log, _COMPLAINT)]))


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """The whole group, since `java` may be a script."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def start(plan: Plan) -> Iterator[Host]:
    """Cooja writes only in a scratch folder. If we are killed, it quits at the end of its input."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="motekey-")))
        scenario, log = cooja_scenario.write(plan, folder), folder / "output.log"
        ours, theirs = os.pipe()
        answers = stack.enter_context(open(ours, "rb"))
        with open(theirs, "wb"), log.open("wb") as output:
            command = _command(scenario, theirs)
            try:
                process = subprocess.Popen(
                    command,
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=output,
                    stderr=output,
                    pass_fds=[theirs],
                    cwd=folder,
                    start_new_session=True,  # Ctrl-C is for us alone
                )
            except OSError as error:
                raise MotekeyError(f"cannot start {command[0]}: {error.strerror}") from None
            stack.enter_context(process)
            stack.callback(_kill, process)
        _await_start(ours, log)
        assert process.stdin
        images = {node.id: node.image for node in plan.nodes}
        motes = RemoteMotes(process.stdin, answers, images, lambda: _why_lost(process, log))
        motes.enter(plan.room)
        yield motes
