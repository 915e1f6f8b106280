"""The servers of the big mail providers, and what each wants as a password."""

from typing import NamedTuple


class Provider(NamedTuple):
    name: str
    host: str
    """Each takes TLS on the usual port."""
    domains: tuple[str, ...]
    advice: str
    usable: bool = True


def _app_password(name: str, where: str) -> str:
    return f"{name} needs an app password, not your usual one: make one {where}."


def _switch_on(name: str) -> str:
    return f"Switch on IMAP access in {name}'s web settings first."


_MICROSOFT = Provider(
    "Microsoft",
    "outlook.office365.com",
    ("outlook.*", "hotmail.*", "live.*", "msn.com"),
    "Microsoft accounts (Outlook.com, Hotmail, Microsoft 365) need OAuth, which SpamLens does not offer."
    " Open an export from Outlook, or the account's folders in Thunderbird.",
    usable=False,
)

PROVIDERS = (
    Provider(
        "Gmail",
        "imap.gmail.com",
        ("gmail.com", "googlemail.com"),
        _app_password("Gmail", "in your Google Account under Security, with 2-Step Verification on"),
    ),
    Provider(
        "Yahoo",
        "imap.mail.yahoo.com",
        ("yahoo.*", "ymail.com", "rocketmail.com"),
        _app_password("Yahoo", "under Account Security"),
    ),
    Provider("Yahoo Japan", "imap.mail.yahoo.co.jp", ("yahoo.co.jp",), _switch_on("Yahoo Japan")),
    Provider("AOL", "imap.aol.com", ("aol.com", "aim.com"), _app_password("AOL", "under Account Security")),
    Provider(
        "iCloud",
        "imap.mail.me.com",
        ("icloud.com", "me.com", "mac.com"),
        _app_password("iCloud", "in your Apple Account under Sign-In and Security"),
    ),
    Provider(
        "Fastmail",
        "imap.fastmail.com",
        ("fastmail.com", "fastmail.fm"),
        _app_password("Fastmail", "in Settings under Privacy & Security"),
    ),
    Provider("GMX", "imap.gmx.net", ("gmx.net", "gmx.de", "gmx.at", "gmx.ch"), _switch_on("GMX")),
    Provider("GMX", "imap.gmx.com", ("gmx.com",), _switch_on("GMX")),
    Provider("WEB.DE", "imap.web.de", ("web.de",), _switch_on("WEB.DE")),
    Provider(
        "Proton",
        "",
        ("proton.me", "protonmail.com", "pm.me"),
        "Proton Mail has no IMAP server of its own. Open an export of your mail.",
        usable=False,
    ),
    _MICROSOFT,
    _MICROSOFT._replace(host="imap-mail.outlook.com", domains=()),
)

_BY_DOMAIN = {domain: provider for provider in PROVIDERS for domain in provider.domains}


def provider_for(email: str) -> Provider | None:
    domain = email.strip().lower().partition("@")[2]
    name, _, ending = domain.partition(".")
    # A star stands for endings such as fr, com and co.uk, and not for outlook.example.org.
    is_ending = bool(ending) and ending.removeprefix("co.").removeprefix("com.").isalpha() and len(ending) <= 6
    return _BY_DOMAIN.get(domain) or (_BY_DOMAIN.get(f"{name}.*") if is_ending else None)


def provider_at(host: str) -> Provider | None:
    return next((provider for provider in PROVIDERS if host and provider.host == host.strip().lower()), None)
