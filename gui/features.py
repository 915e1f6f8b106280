"""Everything that plugs into the window, in the order of its menu items and buttons."""

from gui.frame import standard
from gui.mail import views
from gui.sources import opening, tree

FEATURES = (
    views.install,
    opening.install,
    tree.install,
    standard.install,
)
