"""The package, installed and run away from the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from motekey.bench.targets import TARGETS
from motekey.cli import COMMANDS
from motekey.common.toolchain import ROOT


def run(*command, **options):
    done = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def environment(home, **settings):
    """A user's, with nothing that points at the checkout."""
    return {"PATH": os.defpath, "HOME": str(home), "LANG": "C.UTF-8", **settings}


def files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    (built,) = folder.glob("*.whl")
    return built


class User:
    """Has a home, and a new environment into which pip has fetched `wanted` and what it needs."""

    def __init__(self, home, wanted):
        self.home, self.venv = home, home / "with spaces"
        run(sys.executable, "-m", "venv", "--without-pip", self.venv)
        pip = sys.executable, "-m", "pip", "--python", self.venv / "bin/python"
        run(*pip, "install", "--no-compile", wanted, cwd=home)
        (self.packages,) = self.venv.glob("lib/*/site-packages")
        self.command = self.venv / "bin/motekey"
        self.environment = environment(home, PYTHONPYCACHEPREFIX=str(home / "pycache"))

    def motekey(self, *arguments):
        return run(self.command, *arguments, cwd=self.home, env=self.environment)

    def refusal(self, *arguments, **settings):
        done = subprocess.run(
            [self.command, *arguments],
            cwd=self.home,
            env=self.environment | settings,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 1 and done.stderr.count("\n") == 1, done.stderr
        return done.stderr


@pytest.fixture(scope="module")
def user(wheel, tmp_path_factory):
    return User(tmp_path_factory.mktemp("home"), wheel)


def test_the_wheel_holds_one_package_and_no_build_output(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"motekey"}
    assert not [name for name in names if name.endswith((".o", ".so", ".elf", ".pyc", ".class"))]


def test_the_wheel_holds_every_tool_that_make_builds(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    rules = "".join(path.read_text() for path in (ROOT / "make").rglob("*.mk"))
    sources = set(re.findall(r"\btools/[\w/-]+\.c\b", rules))
    assert "tools/msp430/replay.c" in sources
    assert not {f"motekey/tree/{source}" for source in sources} - set(names)


def test_the_wheel_holds_the_circuits_and_their_benches(wheel):
    sources = [*ROOT.glob("crypto/rtl/*/*"), *ROOT.glob("tools/rtl/*")]
    assert {".v", ".cpp"} <= {path.suffix for path in sources}
    wanted = {f"motekey/tree/{path.relative_to(ROOT)}" for path in sources}
    assert wanted <= set(zipfile.ZipFile(wheel).namelist())


def test_the_wheel_leaves_out_what_only_developers_run(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    unwanted = r"tools/dev/|/speed/|derive\.|setup\.sh|fuzz"
    assert not [name for name in names if re.search(unwanted, name)]


def test_the_heavy_packages_stay_out_and_every_command_loads(user):
    present = {path.name for path in user.packages.iterdir()}
    assert "matplotlib" in present
    assert not present & {"capstone", "distributed", "pytest", "scipy", "unicorn"}
    assert set(COMMANDS) <= set(user.motekey("--help").split())


@pytest.mark.parametrize("target", ["cortex-m4", "all"])
def test_an_emulator_that_pip_has_says_how_to_get_it(user, target):
    assert "pip install '.[bench]'" in user.refusal("bench", "--target", target)


@pytest.mark.parametrize(
    ("target", "present", "package"),
    [("msp430", "clang ld.lld llvm-ar", "mspdebug"), ("asip-ca", "", "verilator")],
)
def test_an_emulator_that_debian_has_says_how_to_get_it(user, tmp_path, target, present, package):
    for tool in present.split():
        (tmp_path / tool).symlink_to(shutil.which(tool))
    said = user.refusal("bench", "--target", target, PATH=str(tmp_path))
    assert said.endswith(f"Debian has it in {package}\n")


@pytest.mark.long
def test_it_measures_on_every_target(wheel, tmp_path):
    command = "bench", "--target", "all", "--check", "--json"
    command += "--curve", "ted127", "--curve", "opf-weierstrass", "--operation", "scalar_mul"
    output = User(tmp_path, f"{wheel}[bench]").motekey(*command)
    assert {row["target"] for row in json.loads(output)} == set(TARGETS)


def test_it_builds_in_the_users_cache_and_keys_a_pair(user):
    before = files(user.packages)
    scenario = user.packages / "motekey/tree/cooja_sims/pair.csc"
    user.motekey("sim", scenario, "--out", "out", "--duration", 25)
    assert json.loads((user.home / "out/summary.json").read_text())["links_keyed"] == 1
    assert list(user.home.glob(".cache/motekey/*/firmware/ping-p256*.elf"))
    assert files(user.packages) == before


def test_the_gateway_builds_its_handshakes_from_the_wheel(user):
    user.motekey("ca", "init")
    user.motekey("provision", "--gateway")
    command = user.command, "gateway", "--port", "absent"
    options = {"cwd": user.home, "env": user.environment, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as gateway:
        said = gateway.stderr.readline()
        gateway.terminate()
    assert "absent: No such file" in said and gateway.returncode == 0


def test_a_cache_that_make_cannot_use_is_refused_with_the_remedy(user):
    said = user.refusal("demo", "--out", "refused", HOME=str(user.home / "my home"))
    assert "set MOTEKEY_BUILD" in said


def assert_the_demo_runs(user, *options):
    assert "12 of 12 links keyed" in user.motekey("demo", "--out", "demo", *options)
    assert (user.home / "demo/report.html").is_file()


def test_a_short_demo_runs_from_the_wheel(user):
    assert_the_demo_runs(user, "--duration", 180)


@pytest.mark.long
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_in_a_clean_environment(source, wheel, tmp_path):
    """From git, pip installs the last commit."""
    assert_the_demo_runs(User(tmp_path, wheel if source == "wheel" else f"git+{ROOT.as_uri()}"))
