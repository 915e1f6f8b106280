import shutil
import time

import numpy as np
import pytest

from engine.cleanup.plan import Doubt
from engine.errors import SpamLensError
from engine.progress import Progress
from engine.queries.groups import Way
from engine.teaching.choices import Decided
from engine.triage import Triage
from engine.verdict import OK, SPAM, Decider, Verdict
from tests.mail import label, message, open_source, settled, write_mbox
from tests.subscribing import DAY, HOST, bulk, senders_server, write_maildir
from tests.systems import INFO

LIST = "List-Id: <choir.lists.example>\nList-Post: <mailto:choir@lists.example>\n"


@pytest.fixture
def maildir(tmp_path):
    shop = [(bulk(days_ago=days), flags) for days, flags in ((100, "S"), (60, "FS"), (40, ""), (2, ""))]
    posts = [(bulk(f"{who}@home.example", link="<mailto:leave@lists.example>", more=LIST), "S") for who in "abc"]
    paper = [(bulk("daily@paper.example", days_ago=days, more=""), "") for days in (50, 3)]
    others = [(message("Lunch?"), ""), (bulk("robot@bank.example", link="", more="Precedence: bulk\n"), "")]
    return write_maildir(tmp_path / "Maildir", shop + posts + paper + others)


@pytest.fixture
def server(triage):
    with senders_server() as running:
        triage.subscriptions.network = running.network
        yield running


def listed(triage):
    triage.rescore(Progress())
    return {one.sender: one for one in triage.subscriptions.find(triage.snapshot, Progress())}


def agreed(triage, *senders):
    chosen = [listed(triage)[sender] for sender in senders]
    return list(zip(chosen, triage.subscriptions.offers(chosen, Progress()), strict=True))


def test_the_command_lists_bulk_senders_noisiest_first(spamlens, maildir):
    rows = spamlens("subscriptions", "--json", maildir).rows
    assert [(row["sender"], row["count"], row["unread"], row["unsubscribe"]) for row in rows] == [
        ("news@shop.example", 4, 0.5, "one-click"),
        ("choir.lists.example", 3, 0, "mail"),
        ("daily@paper.example", 2, 1, "link"),
        ("robot@bank.example", 1, 1, None),
    ]
    day = rows[0]["latest"][:10]
    assert day in {time.strftime("%Y-%m-%d", time.gmtime(time.time() - 2 * DAY - slack)) for slack in (0, 600)}
    first = spamlens("subscriptions", maildir).out.split("\n")[0]
    assert first.split() == ["4", "50%", "unread", day, "one-click", "news@shop.example"]


def test_copies_count_once_sent_mail_never_and_unread_may_be_unknown(spamlens, tmp_path):
    first = bulk()
    write_mbox(tmp_path / "mail" / "Inbox", [first, bulk(days_ago=2)])
    write_mbox(tmp_path / "mail" / "Archive", [first])
    write_mbox(tmp_path / "mail" / "Sent", [bulk("me@home.example")])
    [row] = spamlens("subscriptions", "--json", tmp_path / "mail").rows
    assert (row["count"], row["unread"]) == (2, None)


@pytest.mark.parametrize(
    ("read", "unread"),
    [
        ("Status: RO\n", "Status: O\n"),
        ("Status: RO\n", ""),
        ("X-Mozilla-Status: 0001\n", "X-Mozilla-Status: 0000\n"),
        ("X-Gmail-Labels: Inbox,Opened\n", "X-Gmail-Labels: Inbox,Unread\n"),
        ("X-Gmail-Labels: Posteingang\n", "X-Gmail-Labels: Posteingang,Geöffnet,Ungelesen\n"),
    ],
)
def test_an_mbox_tells_what_was_read_in_its_programs_way(spamlens, tmp_path, read, unread):
    mail = [state + bulk(days_ago=days) for days, state in enumerate([read, unread, unread, unread])]
    assert spamlens("subscriptions", "--json", write_mbox(tmp_path / "a.mbox", mail)).rows[0]["unread"] == 0.75


def test_a_files_own_flags_beat_a_stale_header(spamlens, tmp_path):
    root = write_maildir(tmp_path / "Maildir", [("Status: RO\n" + bulk(), "")])
    assert spamlens("subscriptions", "--json", root).rows[0]["unread"] == 1
    (tmp_path / "apple").mkdir()
    for flags in range(2):
        text = bulk(days_ago=flags)
        plist = f"<?xml?><plist><dict><key>flags</key><integer>{flags}</integer></dict></plist>"
        (tmp_path / "apple" / f"{flags}.emlx").write_bytes(f"{len(text)}\n{text}{plist}".encode())
    assert spamlens("subscriptions", "--json", tmp_path / "apple").rows[0]["unread"] == 0.5


def test_only_unsubscribing_contacts_a_sender_and_later_mail_is_counted(triage, maildir, server, monkeypatch):
    source = open_source(triage, maildir)
    pairs = agreed(triage, "news@shop.example")
    assert (pairs[0][1].destination, server.resolved, server.dialled) == (HOST, [], [])
    assert str(triage.subscriptions.unsubscribe(pairs, Progress())) == "Unsubscribed from news@shop.example"
    assert [request.line for request in server.requests] == ["POST /u?id=7 HTTP/1.1"]
    now = time.time()
    for days, since, kept_sending in ((1, 1, False), (5, 2, True)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        write_maildir(maildir, [(bulk(days_ago=0), ""), (message(f"Receipt {days}", sender="news@shop.example"), "")])
        triage.sources.refresh(source.record.id, Progress())
        shop = listed(triage)["news@shop.example"]
        assert (shop.decision.decided, shop.since, shop.kept_sending) == (Decided.UNSUBSCRIBED, since, kept_sending)


def test_one_failure_among_many_spares_the_rest_and_is_not_noted(triage, tmp_path, server):
    mail = [bulk("a@shop.example", link=f"<https://{HOST}/status/503>"), bulk("b@shop.example")]
    open_source(triage, write_mbox(tmp_path / "a.mbox", mail))
    failed, done = triage.subscriptions.unsubscribe(
        agreed(triage, "a@shop.example", "b@shop.example"), Progress()
    ).fallbacks
    assert (failed.way, "503" in failed.caution, done) == (Way.LINK, True, None)
    assert [sender for sender, one in listed(triage).items() if one.decision] == ["b@shop.example"]


def test_a_sender_called_spam_since_the_dialog_opened_is_not_contacted(triage, maildir, server):
    open_source(triage, maildir)
    pairs = agreed(triage, "news@shop.example")
    label(triage, [3], SPAM)
    assert triage.subscriptions.unsubscribe(pairs, Progress()).fallbacks[0].is_risky
    [(shop, offer)] = pairs = agreed(triage, "news@shop.example")
    assert (shop.way, offer.way, offer.is_risky) == (Way.LINK, Way.LINK, True)
    triage.subscriptions.unsubscribe(pairs, Progress())
    assert not server.resolved


def test_mail_in_junk_gets_no_request_unless_the_user_calls_it_good(triage, tmp_path):
    open_source(triage, write_mbox(tmp_path / "Junk", [bulk()]))
    assert listed(triage)["news@shop.example"].way == Way.LINK
    label(triage, [0], OK)
    assert listed(triage)["news@shop.example"].way == Way.ONE_CLICK


def test_a_later_forgery_does_not_replace_the_senders_address(triage, tmp_path):
    forged = bulk(days_ago=0, link="<https://trap.example/u>", checks="dmarc=fail header.from={0}")
    open_source(triage, write_mbox(tmp_path / "a.mbox", [bulk(days_ago=9), forged]))
    assert agreed(triage, "news@shop.example")[0][1].destination == HOST


def test_the_sample_mailbox_contacts_nobody(triage, server):
    triage.sources.practise(Progress())
    with pytest.raises(SpamLensError, match="made up"):
        triage.subscriptions.unsubscribe(agreed(triage, next(iter(listed(triage)))), Progress())
    assert not server.resolved


def test_a_category_rule_files_senders_and_lists_as_one_step(triage, maildir):
    write_maildir(maildir, [(bulk(subject="Forged", checks="dmarc=fail header.from={0}"), "")])
    open_source(triage, maildir)
    found = listed(triage)
    triage.subscriptions.file_under([found["news@shop.example"], found["choir.lists.example"]], "Later")
    label(triage, [0], SPAM)
    snapshot = settled(triage)
    later = snapshot.overview.choices.find_label("Later")
    assert np.flatnonzero((snapshot.category == later) & (snapshot.decided_by == Decider.RULE)).tolist() == [
        *range(1, 7)
    ]
    assert (snapshot.verdict[1:7] == Verdict.OK).all()
    for _ in range(2):
        triage.undo(Progress())
    choices = settled(triage).overview.choices
    assert (choices.rules, choices.categories) == ({}, {})


def test_a_removed_categorys_rules_do_not_pass_to_the_next(triage, maildir):
    open_source(triage, maildir)
    triage.subscriptions.file_under([listed(triage)["news@shop.example"]], "Later")
    triage.steering.remove_category(settled(triage).overview.choices.find_label("Later"))
    triage.steering.add_category("Bills")
    assert not settled(triage).overview.choices.rules
    with pytest.raises(SpamLensError, match="taken"):
        triage.subscriptions.file_under([listed(triage)["news@shop.example"]], "spam")


def test_an_export_carries_decisions_and_category_rules(triage, maildir, tmp_path):
    open_source(triage, maildir)
    found = listed(triage)
    triage.subscriptions.decide([found["choir.lists.example"]], Decided.KEPT)
    triage.subscriptions.file_under([found["daily@paper.example"]], "News")
    triage.export_to(tmp_path / "export.jsonl", Progress())
    with Triage(tmp_path / "other", starter=False) as other:
        other.steering.add_category("Bills")
        other.import_from(tmp_path / "export.jsonl", Progress())
        open_source(other, maildir)
        statuses = [one.status(other.snapshot.overview.choices) for one in listed(other).values()]
    assert statuses == ["", "Keeping", "Filed under News", ""]


def test_old_mail_moves_as_previewed_and_comes_back(triage, maildir):
    def files():
        return sorted(str(path.relative_to(maildir)) for path in maildir.rglob(f"*{INFO}*"))

    source, before = open_source(triage, maildir), files()
    chosen = [listed(triage)[sender] for sender in ("news@shop.example", "daily@paper.example")]
    plan = triage.subscriptions.plan_filing(chosen, source.record.id, "Old news", 30, Progress())
    assert (plan.rows.tolist(), plan.doubts[2], files()) == ([2, 7, 1, 0], Doubt.STARRED, before)
    # Reading one meanwhile is no reason to leave it behind.
    unread = next((maildir / "cur").glob("*.M2.*"))
    unread.rename(f"{unread}S")
    before = files()
    assert str(triage.cleanup.apply(plan, plan.ticked(), Progress())) == "Moved 3 messages to Old news"
    assert sum("Old news" in name for name in files()) == 3
    triage.sources.refresh(source.record.id, Progress())
    assert len(triage.subscriptions.plan_filing(chosen, source.record.id, "Old news", 30, Progress())) == 1
    triage.undo(Progress())
    assert files() == before


def test_spam_is_not_filed_even_if_labelled_after_the_preview(triage, maildir):
    source = open_source(triage, maildir)
    label(triage, [0], SPAM)
    label(triage, [2, 3], OK)
    plan = triage.subscriptions.plan_filing(
        [listed(triage)["news@shop.example"]], source.record.id, "Old", 0, Progress()
    )
    assert 0 not in plan.rows
    label(triage, [2], SPAM)
    outcome = triage.cleanup.apply(plan, plan.ticked(), Progress())
    assert (outcome.moved, outcome.skipped) == (1, 1)


def test_old_mail_needs_a_store_and_an_ordinary_folder(triage, maildir, tmp_path):
    store, file = open_source(triage, maildir), open_source(triage, write_mbox(tmp_path / "a.mbox", [bulk()]))
    chosen = [listed(triage)["news@shop.example"]]
    for source, folder, cause in ((file, "Old", "neither"), (store, "Junk", "purpose"), (store, "..", "name")):
        with pytest.raises(SpamLensError, match=cause):
            triage.subscriptions.plan_filing(chosen, source.record.id, folder, 0, Progress())


def test_a_lost_or_damaged_cache_changes_nothing(spamlens, maildir, profile):
    expected = spamlens("subscriptions", "--json", maildir).rows
    [facts] = profile.rglob("*.bulk")
    facts.write_bytes(facts.read_bytes()[:-3])
    assert spamlens("subscriptions", "--json", maildir).rows == expected
    shutil.rmtree(profile / "cache")
    assert spamlens("subscriptions", "--json", maildir).rows == expected


def test_an_account_tells_what_is_unread_and_moves_old_mail_with_its_flags(triage, user):
    user.add("INBOX", [bulk(days_ago=50), bulk(days_ago=1)])
    user.add("INBOX", [bulk(days_ago=60), bulk(days_ago=70)], ["\\Seen"])
    before, source = user.contents(), open_source(triage, user.url())
    shop = listed(triage)["news@shop.example"]
    assert (shop.unread_share, shop.way) == (0.5, Way.ONE_CLICK)
    plan = triage.subscriptions.plan_filing([shop], source.record.id, "Old news", 30, Progress())
    assert triage.cleanup.apply(plan, plan.ticked(), Progress()).moved == 3
    triage.sources.refresh(source.record.id, Progress())
    folders = {folder.name: count for folder, count in triage.snapshot.catalog.sources[0].folders.items()}
    assert (folders, listed(triage)["news@shop.example"].unread_share) == ({"INBOX": 1, "Old news": 3}, 0.5)
    triage.undo(Progress())
    assert user.contents() == before
