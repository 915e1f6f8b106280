"""spamlens restore"""

from argparse import ArgumentParser, Namespace

from engine.commands.opening import open_profile
from engine.commands.terminal import say
from engine.errors import SpamLensError
from engine.store import backups
from engine.store.profile import DamagedProfile


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(arguments: Namespace) -> None:
    try:
        with open_profile(arguments) as triage:
            triage.profile.check_contents()
    except DamagedProfile as damage:
        kept = backups.restore(damage.database)
        say("Restored the latest backup." + (f" The damaged profile is kept as {kept}." if kept else ""))
    else:
        raise SpamLensError("The profile is not damaged, so it was left as it is.")
