"""Starts SpamLens at login, in the way of each system."""

import os
import plistlib
import subprocess
import sys
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import platformdirs

from resources import desktop_entry, launch

_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"


class LoginItem:
    """Each profile has its own."""

    def __init__(self, profile: Path) -> None:
        self._name = f"spamlens-{sha256(os.fsencode(profile)).hexdigest()[:8]}"
        self._arguments = ["--tray", "--profile", str(profile)]

    def is_on(self) -> bool:
        if sys.platform == "win32":
            import winreg

            with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
                return bool(winreg.QueryValueEx(key, self._name))
            return False
        return os.path.isfile(self._file())  # noqa: PTH113 (it never raises)

    def turn(self, is_on: bool) -> None:
        command = [*launch.window_command(), *self._arguments]
        if sys.platform == "win32":
            import winreg

            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
                if is_on:
                    winreg.SetValueEx(key, self._name, 0, winreg.REG_SZ, subprocess.list2cmdline(command))
                elif self.is_on():
                    winreg.DeleteValue(key, self._name)
        elif not is_on:
            self._file().unlink(missing_ok=True)
        elif sys.platform == "darwin":
            agent = {"Label": self._name, "ProgramArguments": command, "RunAtLoad": True}
            self._file().parent.mkdir(parents=True, exist_ok=True)
            self._file().write_bytes(plistlib.dumps(agent))
        else:
            desktop_entry.write(self._file(), self._arguments)

    def _file(self) -> Path:
        if sys.platform == "darwin":
            return Path.home() / "Library" / "LaunchAgents" / f"{self._name}.plist"
        return platformdirs.user_config_path() / "autostart" / f"{self._name}.desktop"
