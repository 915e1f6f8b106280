"""The Help menu: the guide, the keys, the licences and About."""

import sys
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence, QTextCursor
from PySide6.QtWidgets import QTextBrowser, QWidget

from gui.frame.menus import Menus
from gui.widgets.dialogs import Dialog, tell
from gui.widgets.plain_table import PlainTable
from gui.widgets.text import button, named
from resources import desktop_entry, manual_folder

_LIST_KEYS = (
    ("1 to 9", "Put the selection in a category"),
    ("↑  ↓", "Move through the list; with Shift, select more"),
    ("Enter", "Open the message in a window of its own"),
    ("Tab", "Go to the sidebar, list, message or bars"),
    ("Ctrl+C", "Copy the selected rows"),
    ("Esc", "Clear the search"),
)


def install(menus: Menus, window: QWidget, profile_folder: Path) -> None:
    menus.add("Help", "&Guide", lambda: Guide(window).show(), ["F1", QKeySequence.StandardKey.HelpContents])
    menus.add("Help", "&Keys", lambda: KeysDialog(window, menus).open(), ["?"])
    if sys.platform == "linux":
        menus.add("Help", "Add to the Applications &Menu", lambda: _add_to_menu(window))
    menus.add("Help", "&Licences", lambda: Guide(window, "licences.md").show(), section=1)
    about = menus.add("Help", "&About SpamLens", lambda: _about(window, profile_folder), section=1)
    about.setMenuRole(QAction.MenuRole.AboutRole)


class Guide(Dialog):
    """The manual that ships with the app. Only its own pages open in it."""

    def __init__(self, window: QWidget, page: str = "guide.md") -> None:
        super().__init__(window, "SpamLens Help")
        self.pages = named(QTextBrowser(openLinks=False), "Guide")
        self.pages.document().setDocumentMargin(12)
        self.pages.anchorClicked.connect(self._follow)
        self.pages.sourceChanged.connect(self._tidy_page)
        back = button("&Back", self.pages.backward)
        back.setEnabled(False)
        self.pages.backwardAvailable.connect(back.setEnabled)
        self.buttons.addButton(back, self.buttons.ButtonRole.ResetRole)
        self.body.addWidget(self.pages)
        self.add_buttons("Close", cancel="")
        self.resize(min(860, window.width() - 60), window.height() - 70)
        self.pages.setSource(QUrl.fromLocalFile(manual_folder() / page))
        self.pages.setFocus()

    def _follow(self, link: QUrl) -> None:
        target = self.pages.source().resolved(link)
        path = Path(target.toLocalFile())
        if target.isLocalFile() and path.parent in (manual_folder(), manual_folder() / "licences") and path.is_file():
            self.pages.setSource(target)

    def _tidy_page(self) -> None:
        """Drop the screenshots, since the real window is at hand, and give headings room."""
        block = self.pages.document().begin()
        while block.isValid():
            cursor, look = QTextCursor(block), block.blockFormat()
            if look.headingLevel() > 1:
                look.setTopMargin(22)
                look.setBottomMargin(6)
                cursor.setBlockFormat(look)
            elif block.text() == "\ufffc":
                cursor.deleteChar()
            block = block.next()


class KeysDialog(Dialog):
    """It is made from the menus, so it cannot fall behind them."""

    def __init__(self, window: QWidget, menus: Menus) -> None:
        super().__init__(window, "Keys", width=640)
        rows = [
            (
                _keys_of(action, is_ours=title == "Label"),
                f"{title}: {action.text().replace('&', '')}",
            )
            for title in sorted(menus.by_title, key=lambda title: title != "Label")
            for action in menus.by_title[title].actions()
            if action.shortcuts() and not action.shortcut().toString().isdigit()
        ]
        self.table = PlainTable("Keys", (("Key", 150), ("Does", 300)))
        self.table.show_rows([*rows[:3], *_LIST_KEYS, *rows[3:]])
        self.body.addWidget(self.table)
        self.add_buttons("Close", cancel="")
        self.resize(640, window.height() - 70)


def _keys_of(action: QAction, is_ours: bool) -> str:
    """Qt adds keys that few keyboards have to its standard commands, so only the first of those is listed."""
    keys = action.shortcuts()[: None if is_ours else 1]
    return " or ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in keys)


def _add_to_menu(window: QWidget) -> None:
    try:
        desktop_entry.write(desktop_entry.menu_file())
    except OSError as error:
        tell(window, "SpamLens was not added", f"Cannot write {desktop_entry.menu_file()}: {error.strerror}.")
    else:
        tell(window, "SpamLens is in the applications menu", "If you move its folder, add it again.")


def _about(window: QWidget, profile_folder: Path) -> None:
    tell(
        window,
        f"SpamLens {QGuiApplication.applicationVersion()}",
        "Email triage with a naive Bayes filter that explains every decision. It contacts only your own mail"
        " provider and, when you click Unsubscribe, the host that it has named to you.\n\n"
        "MIT licence. It uses Qt and other libraries under their own licences, some under the GNU LGPL. The starter"
        " model is built from the SpamAssassin public corpus, openly licensed recent mail and synthetic examples."
        " Help > Licences has the terms and the credits.\n\n"
        f"Your labels are kept in {profile_folder}",
    )
