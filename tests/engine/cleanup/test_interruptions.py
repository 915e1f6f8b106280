"""The connection is cut, or the process killed, at each step of a batch and of its undo; the next run puts it right."""

from collections import Counter
from itertools import zip_longest

import pytest

from engine.cleanup.imap_store import ImapStore
from engine.errors import SpamLensError
from engine.progress import Progress
from engine.sources.folders import QUARANTINE_FOLDER
from tests.imap.cleaning import apply, call_spam, marked, moved, plan_for, start_command, stock
from tests.imap.personalities import PROVIDERS, Personality
from tests.imap.proxy import CHANGING
from tests.systems import KILLED

KINDS = ["full", "no MOVE", "bare"]


class Scene:
    """A fresh account, with what it should hold at each stage."""

    def __init__(self, new_user, new_proxy, kind):
        self.user = new_user("full" if kind in PROVIDERS else kind)
        self.proxy = new_proxy(self.user, PROVIDERS.get(kind, Personality))
        self.url = self.user.url(port=self.proxy.port)
        self.before = stock(self.user)
        self.moved = moved(self.before) + (marked(self.before) if kind == "bare" else Counter())
        if kind == "Gmail":
            self.user.add("Offers", [])
            with self.user.client("INBOX") as client:
                client.copy([2], "Offers")
            self.before = self.user.contents()
        self.undone = self.before + (marked(self.before, QUARANTINE_FOLDER) if kind == "bare" else Counter())

    def start_over(self):
        """After an undo, only the marked copies in quarantine differ from the start."""
        if self.undone != self.before:
            with self.user.client(QUARANTINE_FOLDER) as client:
                client.expunge()

    def commands_of(self, work):
        self.proxy.commands.clear()
        work()
        return list(self.proxy.commands)

    def assert_nothing_is_lost(self):
        """Each message has an arrival date of its own."""

        def live(contents):
            return {(raw, date) for _, raw, flags, date in contents if "\\Deleted" not in flags}

        assert live(self.user.contents()) == live(self.before)


def steps(commands):
    """Before each command, and after each that changes something. After any other is the same as before it."""
    return [
        (number, when)
        for number, command in enumerate(commands)
        for when in ("before", "after")
        if when == "before" or CHANGING.match(command)
    ]


@pytest.mark.parametrize("kind", [*KINDS, "Gmail"])
def test_a_cut_connection_at_any_step_loses_and_doubles_nothing(triage, new_user, new_proxy, kind):
    cleaner = triage.cleanup

    def undo():
        cleaner.undo(cleaner.history()[0].id, Progress())

    def is_resumed_after_cut(work, step):
        scene.proxy.cut_at(*step)
        with pytest.raises(SpamLensError, match=r"was lost|Cannot connect"):
            work()
        return bool(cleaner.recover(Progress()).title)

    scene = Scene(new_user, new_proxy, kind)
    scene.user.add(QUARANTINE_FOLDER, [])
    plan = plan_for(triage, scene.url)
    there, back = steps(scene.commands_of(lambda: apply(triage, plan))), steps(scene.commands_of(undo))
    resumed = 0
    for step_there, step_back in zip_longest(there, back):
        scene.start_over()
        plan = plan_for(triage, scene.url)
        for work, step, end in (
            (lambda plan=plan: apply(triage, plan), step_there, scene.moved),
            (undo, step_back, scene.undone),
        ):
            if step and is_resumed_after_cut(work, step):
                resumed += 1
            else:
                work()
            assert scene.user.contents() == end, step
    assert resumed > 20


@pytest.mark.parametrize("kind", [*KINDS, *PROVIDERS])
def test_a_kill_at_any_step_is_put_right_by_the_next_run(spamlens, triage, profile, new_user, new_proxy, kind):
    def around_changes(commands):
        """A kill differs from a cut only in what the journal holds, and that changes only around these commands."""
        return steps(list(filter(CHANGING.match, commands)))

    def kill_at(step, *words):
        started = []
        scene.proxy.cut_at(*step, counting=CHANGING.match, on_cut=lambda: started[0].kill())
        started.append(start_command(profile, *words))
        started[0].join()
        assert started[0].exitcode == KILLED
        scene.assert_nothing_is_lost()
        assert "Finished an interrupted clean-up" in spamlens("cleanup", scene.url).out

    call_spam(triage)
    scene = Scene(new_user, new_proxy, kind)
    there = around_changes(scene.commands_of(lambda: spamlens("cleanup", "--apply", scene.url)))
    back = around_changes(scene.commands_of(lambda: spamlens("cleanup", "--undo")))
    for number in range(max(len(there), len(back))):
        with scene.user.client() as client:
            client.delete_folder(QUARANTINE_FOLDER)
        kill_at(there[number % len(there)], "--apply", scene.url)
        assert scene.user.contents() == scene.moved
        kill_at(back[number % len(back)], "--undo")
        assert scene.user.contents() == scene.undone


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_between_identical_messages_of_a_long_batch_keeps_both(triage, new_user, new_proxy, kind, monkeypatch):
    monkeypatch.setattr(ImapStore, "chunk", 2)
    scene = Scene(new_user, new_proxy, kind)
    plan = plan_for(triage, scene.url)
    scene.proxy.cut_at(1, "before", counting=lambda command: command.startswith(("UID MOVE", "UID COPY")))
    with pytest.raises(SpamLensError, match="was lost"):
        apply(triage, plan)
    assert triage.cleanup.recover(Progress()).moved == 2
    assert scene.user.contents() == scene.moved


@pytest.mark.parametrize("kind", [*KINDS, *PROVIDERS])
def test_undo_after_a_cut_reverses_what_was_done_so_far(spamlens, triage, new_user, new_proxy, kind):
    scene = Scene(new_user, new_proxy, kind)
    scene.proxy.after = lambda command: command.startswith(("UID MOVE", "UID COPY"))
    call_spam(triage)
    assert spamlens("cleanup", "--apply", scene.url).status == 1
    scene.proxy.after = lambda command: False
    assert spamlens("cleanup", "--undo").out.startswith("Moved 4 messages back")
    assert scene.user.contents() == scene.undone
