"""The labelling buttons, the choice of theme and the Help menu."""

from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QGuiApplication

from engine import __version__
from gui.look.style import Theme, apply_theme
from gui.widgets.dialogs import tell
from gui.window import Window


def install(window: Window) -> None:
    labels = window.labels
    window.toolbar.add_divider()
    for action, text in ((labels.spam, "Spam"), (labels.ok, "OK"), (labels.undo, "Undo")):
        window.toolbar.add(action, text)
    window.toolbar.add_divider()
    _add_themes(window)
    window.menus.add("Help", "&About SpamLens", partial(_about, window), section=1).setMenuRole(
        QAction.MenuRole.AboutRole
    )


def _add_themes(window: Window) -> None:
    values = window.remembered.values

    def chosen() -> Theme:
        return next((theme for theme in Theme if theme == values.get("theme")), Theme.SYSTEM)

    def choose(theme: Theme) -> None:
        values["theme"] = theme.value
        apply_theme(theme)

    menu, group = window.menus.add_submenu("View", "&Theme", section=3), QActionGroup(window)
    for theme, text in {Theme.SYSTEM: "Follow the &System", Theme.LIGHT: "&Light", Theme.DARK: "&Dark"}.items():
        action = group.addAction(menu.addAction(text, partial(choose, theme)))
        action.setCheckable(True)
        action.setChecked(theme == chosen())
    QGuiApplication.styleHints().colorSchemeChanged.connect(lambda: apply_theme(chosen()))
    apply_theme(chosen())


def _about(window: Window) -> None:
    tell(
        window,
        f"SpamLens {__version__}",
        "Email triage with a naive Bayes filter that explains every decision. It contacts nothing but your own mail"
        " servers.\n\nMIT licence. The starter model is built from the SpamAssassin public corpus.\n\n"
        f"Your labels are kept in {window.session.triage.profile.folder}",
    )
