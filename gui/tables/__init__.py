"""Tables in the window. Until one is opened, all that shows of them is one menu item."""

from gui.tables.shelf import Shelf
from gui.window import Window


def install(window: Window) -> None:
    shelf = Shelf(window)
    window.menus.add("File", "Open a Ta&ble…", shelf.choose_file, icon="table")
    shelf.refresh()
