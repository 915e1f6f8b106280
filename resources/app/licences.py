"""Finds whose each file of the app is, and writes out their licences. A file without one stops the build."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from engine import __version__
from resources import FOLDER

INDEX, TEXT = "licences.md", "Licences.txt"

_ROOT = FOLDER.parent.resolve()
_OWN = tuple(_ROOT / name for name in ("main.py", "engine", "gui", "resources", "docs"))
_KEPT = FOLDER / "app" / "licence_texts"
_LGPL = (_KEPT / "LGPL-3.txt", _KEPT / "GPL-3.txt")
# What these packages leave out.
_ADDED = {
    "pyside6-essentials": (*_LGPL, _KEPT / "inside-qt.txt"),
    "shiboken6": _LGPL,
    "libsqlite": (_KEPT / "sqlite.txt",),
    "confusable-homoglyphs": (_KEPT / "Unicode.txt",),
    "python-calamine": (_KEPT / "Apache-2.0.txt",),
    **{name: (_KEPT / f"inside-{name}.txt",) for name in ("selectolax", "xxhash", "zstandard")},
}
_LICENCE_NAME = re.compile(r"licen[cs]e|copying|copyright|notice|authors", re.IGNORECASE)
_CRATES = ".cyclonedx.json"
_MICROSOFT_RUNTIME = re.compile(r"(msvcp|vcruntime|vcomp|concrt)140|ucrtbase|api-ms-win-", re.IGNORECASE)


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    licences: tuple[Path, ...]

    @property
    def text(self) -> str:
        return "\n\n".join(map(_terms, self.licences))


def parts_of(files: Iterable[Path]) -> list[Component]:
    """SpamLens first, and then the others by name."""
    owners = {file: _owner(file.resolve()) for file in files}
    lacking = {owner.name if owner else str(file) for file, owner in owners.items() if not (owner and owner.licences)}
    if lacking:
        raise SystemExit(f"The app cannot be built, since no licence was found for: {', '.join(sorted(lacking))}")
    return sorted({*filter(None, owners.values())}, key=lambda part: (part.name != "SpamLens", part.name.lower()))


def write_pages(parts: list[Component], manual: Path) -> list[Path]:
    """The manual's page on licences with a list of the parts, and a page for each."""
    pages = {
        f"licences/{part.name}.md": f"# {part.name} {part.version}\n\n{'`' * 99}\n{part.text}\n{'`' * 99}\n"
        for part in parts
    }
    listed = "".join(f"- [{part.name}](licences/{part.name}.md) {part.version}\n" for part in parts)
    pages[INDEX] = f"{_page(INDEX)}\n## In this app\n\n{listed}"
    (manual / "licences").mkdir(parents=True, exist_ok=True)
    for name, text in pages.items():
        (manual / name).write_text(text, encoding="utf-8")
    return [manual / name for name in pages]


def write_text(parts: list[Component], file: Path) -> None:
    """The same in one file, for those who do not start the app, with the credits of the starter model's data."""
    credits = re.search(r"^## The starter model\n.*?(?=^## )", _page("model.md"), re.MULTILINE | re.DOTALL)
    if not credits:
        raise SystemExit("The app cannot be built, since docs/model.md has no section on the starter model.")
    texts = (f"{'=' * 79}\n{part.name} {part.version}\n{'=' * 79}\n\n{part.text}\n" for part in parts)
    file.write_text("\n".join((_page(INDEX), credits[0], *texts)), encoding="utf-8")


def _terms(file: Path) -> str:
    """A wheel written in Rust lists the libraries compiled into it, and does not carry their licences."""
    if not file.name.endswith(_CRATES):
        return file.read_text(encoding="utf-8", errors="replace").strip("\n")
    lines = ["It holds these libraries, whose source and notices are at https://crates.io:", ""]
    for crate in json.loads(file.read_bytes())["components"]:
        if crate.get("scope") != "excluded":
            terms = " AND ".join(one.get("expression", "") for one in crate.get("licenses", ()))
            lines.append("; ".join(filter(None, (f"{crate['name']} {crate['version']}", terms, crate.get("author")))))
    return "\n".join(lines)


def _page(name: str) -> str:
    return (_ROOT / "docs" / name).read_text(encoding="utf-8")


def _owner(file: Path) -> Component | None:
    if any(map(file.is_relative_to, _OWN)):
        return Component("SpamLens", __version__, (_ROOT / "LICENSE",))
    if owner := _installed().get(file):
        return owner
    if "site-packages" in file.parts:
        return None
    # Python's licence for Windows has the terms of Microsoft's runtime.
    if any(map(file.is_relative_to, _python_folders())) or _MICROSOFT_RUNTIME.match(file.name):
        return _python()
    return _debian_package(file)


@cache
def _installed() -> dict[Path, Component]:
    """The files of each wheel and, if Python came from conda, of each of its packages."""
    owners: dict[Path, Component] = {}
    for record in Path(sys.base_prefix).glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        if package["name"] != "python":
            folder = Path(package["extracted_package_dir"], "info", "licenses")
            owner = _package(package["name"], package["version"], sorted(folder.rglob("*")))
            owners |= {Path(sys.base_prefix, name).resolve(): owner for name in package["files"]}
    for wheel in metadata.distributions():
        base = Path(str(wheel.locate_file(""))).resolve()
        files = [base / name for name in wheel.files or ()]
        texts = [file for file in files if _is_licence(file.relative_to(base))]
        owners |= dict.fromkeys(files, _package(wheel.name, wheel.version, texts))
    return owners


def _package(name: str, version: str, texts: list[Path]) -> Component:
    return Component(name, version, _existing([*_ADDED.get(name.lower().replace("_", "-"), ()), *texts]))


def _is_licence(file: Path) -> bool:
    is_named = _LICENCE_NAME.match(file.name) and file.suffix not in (".py", ".pyc", ".pyi")
    is_declared = file.parts[0].endswith(".dist-info") and (file.parts[1] == "licenses" or file.name.endswith(_CRATES))
    return bool(is_named) or is_declared


@cache
def _python_folders() -> tuple[Path, ...]:
    """Where Python shares its prefix with other software, only its standard library and its own library are its."""
    prefix = Path(sys.base_prefix).resolve()
    if prefix not in (Path("/usr"), Path("/usr/local")):
        return (prefix,)
    library = Path(*sysconfig.get_config_vars("LIBDIR", "INSTSONAME"))
    return Path(sysconfig.get_path("stdlib")).resolve(), library.resolve()


@cache
def _python() -> Component:
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    own = _existing(file for folder in folders for file in sorted(Path(folder).glob("LICENSE*.txt")))
    return Component("Python", platform.python_version(), (*own, _KEPT / "inside-python.txt") if own else ())


def _debian_package(file: Path) -> Component | None:
    # The package may know /usr/lib as /lib.
    holder = _dpkg_query("--search", str(file), str(file).removeprefix("/usr")).partition(": ")[0]
    if not holder:
        return None
    name = holder.partition(":")[0]
    owner = Component(name, "", _existing([Path("/usr/share/doc", name, "copyright")]))
    # Debian's notices only point to the common licences.
    common = sorted(set(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", owner.text)))
    version = _dpkg_query("--show", "--showformat=${Version}", holder)
    return Component(name, version, owner.licences + _existing(map(Path, common)))


def _dpkg_query(*words: str) -> str:
    program = shutil.which("dpkg-query")
    return subprocess.run([program, *words], capture_output=True, text=True, check=False).stdout if program else ""


def _existing(files: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(filter(Path.is_file, files))
