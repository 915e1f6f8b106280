"""Small mailboxes and lists for the window's tests."""

SPAM = ["Win a free prize now", "Cheap pills free offer", "Claim your free cash prize", "Free offer win cash"]
GOOD = ["Minutes of the garden meeting", "Lunch meeting on Friday", "Agenda for the garden club", "Friday agenda notes"]
UNSEEN = ["Free cash prize offer", "Garden meeting agenda"]


def lines(path, subjects):
    path.write_text("".join(f"{subject}\n" for subject in subjects), encoding="utf-8")
    return path


def message(subject, sender="dana@example.com", body=None, headers=""):
    return (
        f"From {sender} Mon Jan  5 10:00:00 2026\nFrom: {sender}\nSubject: {subject}\n{headers}"
        f"Date: Mon, 5 Jan 2026 10:00:00 +0000\nContent-Type: text/plain; charset=utf-8\n\n{body or subject}\n\n"
    )


def mbox(path, messages):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(messages), encoding="utf-8")
    return path


def mixed(folder):
    """Four spam from one domain, four good messages from two people, and one more of each kind."""
    spam = [message(subject, f"deals{number}@prizes.example") for number, subject in enumerate(SPAM)]
    good = [message(subject, f"{'ana' if number % 2 else 'ben'}@club.example") for number, subject in enumerate(GOOD)]
    unseen = [message(UNSEEN[0], "more@prizes.example"), message(UNSEEN[1], "ana@club.example")]
    return mbox(folder / "mixed.mbox", spam + good + unseen)
