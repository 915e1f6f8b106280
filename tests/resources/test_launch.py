"""Starting SpamLens again, from source and as the self-contained app."""

import os
import plistlib
import sys
from pathlib import Path

import pytest

from gui.keeping.login import LoginItem
from resources import launch
from resources.app import start


@pytest.fixture
def as_app(monkeypatch, tmp_path):
    def pretend(system, program):
        monkeypatch.setattr(sys, "frozen", True, raising=False)
        monkeypatch.setattr(sys, "platform", system)
        monkeypatch.setattr(sys, "executable", str(tmp_path / program))

    return pretend


@pytest.mark.parametrize("running", ["spamlens.exe", "spamlens-window.exe"])
def test_on_windows_either_program_knows_the_other(as_app, tmp_path, running):
    as_app("win32", running)
    assert launch.command() == [str(tmp_path / "spamlens.exe")]
    assert launch.window_command() == [str(tmp_path / "spamlens-window.exe")]


def test_on_macos_the_app_itself_starts_at_login(as_app, tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    as_app("darwin", "spamlens")
    LoginItem(tmp_path).turn(True)
    [agent] = (tmp_path / "Library" / "LaunchAgents").iterdir()
    started = plistlib.loads(agent.read_bytes())["ProgramArguments"]
    assert started == [str(tmp_path / "spamlens"), "--tray", "--profile", str(tmp_path)]


@pytest.mark.parametrize("usual", [{}, {"LD_LIBRARY_PATH": "/opt/lib"}])
def test_a_browser_gets_the_library_path_that_the_user_had(as_app, monkeypatch, usual):
    as_app("linux", "spamlens")
    set_by_pyinstaller = {"LD_LIBRARY_PATH": "/app/_internal", "_PYI_PARENT_PROCESS_LEVEL": "1"}
    monkeypatch.setattr(os, "environ", set_by_pyinstaller | {f"{name}_ORIG": path for name, path in usual.items()})
    start.hide_bundled_libraries()
    assert os.environ == usual
