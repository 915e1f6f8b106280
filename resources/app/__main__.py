"""Builds the app for this system in dist/, packs it as one download, and checks it."""

import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import PyInstaller.__main__

from engine import __version__
from resources import FOLDER
from resources.app import check, licences

_DIST = FOLDER.parent / "dist"
_SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)


def main() -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work:
        options = ["--noconfirm", "--log-level", "WARN", "--workpath", work, "--distpath", str(_DIST)]
        PyInstaller.__main__.run([*options, str(FOLDER / "app" / "spamlens.spec")])
        name = _DIST / f"SpamLens-{__version__}-{_SYSTEM}-{platform.machine().lower()}"
        download, program = _pack(name, Path(work, "with a space"))
        print(f"Built {download} ({download.stat().st_size / 1e6:.0f} MB)", flush=True)
        return check.run(program)


def _pack(name: Path, elsewhere: Path) -> tuple[Path, Path]:
    """The download, and the program in a copy of what it holds."""
    folder = _DIST / "SpamLens"
    if sys.platform == "darwin":
        download = Path(f"{name}.dmg")
        subprocess.run(["ditto", _DIST / "SpamLens.app", elsewhere / "SpamLens.app"], check=True)
        shutil.copy(folder / licences.TEXT, elsewhere)
        (elsewhere / "Applications").symlink_to("/Applications")
        options = ["-ov", "-format", "UDZO", "-volname", "SpamLens", "-srcfolder", str(elsewhere)]
        _insist(["hdiutil", "create", *options, str(download)])
        return download, elsewhere / "SpamLens.app" / "Contents" / "MacOS" / "spamlens"
    if sys.platform == "win32":
        download, program = Path(shutil.make_archive(str(name), "zip", _DIST, folder.name)), "spamlens.exe"
    else:
        download, program = Path(f"{name}.tar.xz"), "spamlens"
        with tarfile.open(download, "w:xz", preset=1) as archive:
            archive.add(folder, folder.name, filter=_ownerless)
    shutil.unpack_archive(download, elsewhere)
    return download, elsewhere / folder.name / program


def _insist(command: list[str]) -> None:
    """hdiutil often fails with "Resource busy" while macOS scans the new files (actions/runner-images, issue 7522)."""
    for pause in (5, 10, 20, 40, 60):
        if not subprocess.call(command):
            return
        time.sleep(pause)
    subprocess.check_call(command)


def _ownerless(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Unpacked by root, the files would otherwise belong to whoever has the builder's id."""
    member.uid, member.gid, member.uname, member.gname = 0, 0, "root", "root"
    return member


if __name__ == "__main__":
    sys.exit(main())
