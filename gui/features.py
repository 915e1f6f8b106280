"""Everything that plugs into the window, in the order of its menu items and buttons."""

from gui import model_page, tables
from gui.accounts import feature as accounts
from gui.cleanup import feature as cleanup
from gui.frame import standard
from gui.mail import views
from gui.profile import menu as profile
from gui.sources import opening, tree, watcher
from gui.steering import categories, caution, rules, words

FEATURES = (
    views.install,
    opening.install,
    accounts.install,
    tree.install,
    watcher.install,
    standard.install,
    cleanup.install,
    words.install,
    rules.install,
    categories.install,
    caution.install,
    model_page.install,
    tables.install,
    profile.install,
)
