"""Outside data, which lies beside the checkout and is never copied into it."""

import json
import os

import pytest

from motekey.common.toolchain import ROOT


def shared_file(name):
    """A file of ../shared/data. Without it the test is skipped, or in CI fails."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.is_file():
        reason = f"needs ../shared/data/{name}, which is not there"
        if os.environ.get("CI", "").lower() not in ("", "0", "false"):
            pytest.fail(reason)
        pytest.skip(reason)
    return path


def shared_json(name):
    return json.loads(shared_file(name).read_text())
