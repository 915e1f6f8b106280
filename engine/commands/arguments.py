"""Parses the command line. Only the module of the verb in use is imported."""

import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from importlib import import_module
from typing import NoReturn

from engine import __version__
from engine.commands.terminal import warn
from engine.commands.values import path_argument, source_argument

# Each verb's module and what it does.
VERBS = {
    "learn": ("learn", "teach from folders of spam and good mail, or from the labels in a list"),
    "score": ("score", "print a verdict for each item; teaches nothing"),
    "label": ("label", "give items your own label, which is final"),
    "review": ("review", "print the unlabelled items most worth a label"),
    "evaluate": ("evaluate", "say how good the model is, from your own labels"),
    "table": ("table", "list the tables, or label, undo, export or forget one"),
    "cleanup": ("cleanup", "move spam out of an account or a Maildir, or write it to a new file"),
    "subscriptions": ("subscriptions", "list the bulk senders, the noisiest first; contacts none of them"),
    "watch": ("watch", "judge mail as it arrives, learn from your moves, and quarantine new spam"),
    "filter": ("filter", "add a verdict to one message from standard input, for procmail and its like"),
    "export": ("export_labels", "write labels, rules and word edits to a new file"),
    "import": ("import_labels", "add the labels, rules and word edits of an exported file"),
    "restore": ("restore", "put the latest automatic backup in place of a damaged profile"),
    "desktop-entry": ("desktop_entry", "add SpamLens to the applications menu on Linux"),
}


class _Parser(ArgumentParser):
    on_error: Callable[[str], None] = staticmethod(lambda _: None)

    def error(self, message: str) -> NoReturn:
        warn(f"{message} (see {self.prog} --help)", self.prog)
        self.on_error(message)
        sys.exit(2)


def parse(words: list[str], show: Callable[[str], None]) -> Namespace:
    """The result's `command` is the verb's function, or None for the window, whose wrong usage goes to `show` too."""
    if words and words[0] in VERBS:
        verb, *words = words
        name, summary = VERBS[verb]
        module = import_module(f"engine.commands.{name}")
        parser = _Parser(prog=f"spamlens {verb}", description=f"{summary[0].upper()}{summary[1:]}.")
        module.add_arguments(parser)
        if hasattr(module, "on_usage_error"):
            parser.on_error = lambda _: module.on_usage_error(words)
        parser.set_defaults(command=module.run, usage_error=parser.error)
    else:
        parser = _Parser(
            prog="spamlens",
            description="Open the window, with any mailboxes or lists that are given.",
            epilog="commands:\n" + "\n".join(f"  {verb:15}{summary}" for verb, (_, summary) in VERBS.items()),
            formatter_class=RawDescriptionHelpFormatter,
        )
        parser.add_argument(
            "paths", nargs="*", type=source_argument, metavar="PATH", help="a mailbox, a folder of mail or a list"
        )
        parser.add_argument("--tray", action="store_true", help="start in the tray, if SpamLens is set to stay there")
        parser.add_argument("--version", action="version", version=f"SpamLens {__version__}")
        parser.set_defaults(command=None)
        parser.on_error = show
    parser.add_argument(
        "--profile", type=path_argument, metavar="DIR", help="the folder that keeps labels and settings"
    )
    parser.add_argument("--no-starter", action="store_true", help="leave the starter model out")
    arguments = parser.parse_intermixed_args(words)
    if not arguments.command and arguments.paths and (verb := arguments.paths[0]) in VERBS:
        parser.error(f"options go after the verb, as in: spamlens {verb} --profile DIR")
    return arguments
