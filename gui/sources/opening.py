"""The ways to open mail: dialogs, the sample, dropping and pasting."""

from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QFileDialog

from engine.sources.source import Ambiguous
from gui.widgets.text import shortened
from gui.window import Window
from resources import SAMPLE_MAILBOX


def install(window: Window) -> None:
    sources, add, standard = window.sources, window.menus.add, QKeySequence.StandardKey

    def choose(mode: QFileDialog.FileMode, title: str) -> None:
        dialog = QFileDialog(window, title, window.remembered.values.get("folder", str(Path.home())))
        dialog.setFileMode(mode)
        dialog.filesSelected.connect(open_chosen)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def open_chosen(paths: list[str]) -> None:
        for path in paths:
            window.remembered.values["folder"] = str(Path(path).parent)
            sources.open(path)

    def take(data: QMimeData) -> None:
        if paths := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]:
            open_chosen(paths)
        else:
            sources.paste(data.text())

    def refuse(location: str, error: Exception) -> None:
        if isinstance(error, Ambiguous):
            from gui.sources.list_dialog import ListDialog

            ListDialog(window, error, lambda options: sources.open(location, options)).open()
        else:
            window.errors.show(error, f"Cannot open {shortened(Path(location).name or location)}")

    def find_thunderbird() -> None:
        from gui.sources.thunderbird import offer_profiles

        offer_profiles(window)

    def refresh() -> None:
        window.session.catch_up()
        window.page.relist()
        sources.refresh_all()

    modes = QFileDialog.FileMode
    file = add("File", "&Open File…", lambda: choose(modes.ExistingFiles, "Open File"), [standard.Open], "file")
    folder = add("File", "Open &Folder…", lambda: choose(modes.Directory, "Open Folder"), ["Ctrl+Shift+O"], "folder")
    thunderbird = add("File", "Open &Thunderbird Mail…", find_thunderbird)
    sample = add("File", "Open the &Sample Mailbox", lambda: sources.open(SAMPLE_MAILBOX), icon="mail")
    add(
        "Edit",
        "&Paste Subject Lines",
        lambda: take(QGuiApplication.clipboard().mimeData() or QMimeData()),
        [standard.Paste],
        section=1,
    )
    window.toolbar.open_menu.addActions([file, folder, thunderbird, sample])
    window.toolbar.add(add("File", "&Refresh", refresh, ["F5", standard.Refresh], "refresh", section=1))
    window.welcome.offer(
        file,
        "A mailbox, a Takeout or Outlook export, or a list of subjects.",
        "Open your mail",
        [file, folder, thunderbird],
    )
    window.welcome.offer(
        sample, "Made-up messages, to see how it works before you use your own.", "Try the sample mailbox"
    )
    window.dropped.connect(take)
    sources.refused.connect(refuse)
