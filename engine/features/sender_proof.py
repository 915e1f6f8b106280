"""Whether a message comes from the domain that it names, by the checks that the user's own provider made."""

import re
from enum import IntEnum
from functools import cache, lru_cache
from ipaddress import ip_address

from publicsuffixlist import PublicSuffixList

from engine.item import Item

_TRACE = re.compile(r"\n(received|authentication-results|from): ([^\n]*)")
_BY = re.compile(r"(?:^|\s)by\s+([\w.-]+)")
_ADDRESS = re.compile(r"[\[( ](?:IPv6:)?(\d{1,3}(?:\.\d{1,3}){3}|[0-9a-fA-F]{1,4}:[0-9a-fA-F:]{2,40})(?=[\]) :]|$)")
_FETCHED = re.compile(r"\swith (?:IMAP|POP)")
# Comments and quoted strings repeat what the sender wrote.
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"|\([^()]*+\)')
_CHECK = re.compile(r"(?:^|;)\s*(dmarc|dkim|spf)\s*=\s*(\w+)([^;]*)")
_CHECKED_DOMAIN = re.compile(r"\s(?:header\.(?:from|d|i)|smtp\.mailfrom)=(?:[^\s@]*@)?([\w.-]+)")
# Microsoft's servers write their results without naming themselves.
_MICROSOFT = frozenset(("outlook.com", "exchangelabs.com", "office365.com"))


class Proof(IntEnum):
    NONE = 0
    """Nothing was checked, or the checks were of other domains."""
    PASSED = 1
    FAILED = 2


def proof_of(item: Item) -> Proof:
    """Whether DMARC, DKIM or SPF passed for the domain of the From address."""
    return proof_in(provider_results(item), item.sender)


def proof_in(results: str, sender: str) -> Proof:
    if not results or "@" not in sender:
        return Proof.NONE
    owner, found = owner_of(sender.rpartition("@")[2]), Proof.NONE
    for method, result, details in _CHECK.findall(results):
        domain = _CHECKED_DOMAIN.search(details)
        if domain and owner_of(domain[1]) != owner:
            continue
        if result in ("pass", "bestguesspass") and (domain or method == "dmarc"):
            if method == "dmarc":
                return Proof.PASSED
            found = Proof.PASSED
        elif result in ("fail", "softfail"):
            if method == "dmarc":
                return Proof.FAILED
            found = found or Proof.FAILED
    return found


def provider_results(item: Item) -> str:
    """The Authentication-Results that the user's provider wrote, in lower case and without comments.

    Servers add headers at the top, so all above the Received line that took the message in from the internet are the
    provider's. Some write their results just below that line, where a sender can write too: there only the first
    counts, and only if it names the provider (RFC 8601, section 4.1).
    """
    return _results_in(item.headers) if "authentication-results: " in item.headers else ""


# A block's messages are asked twice: for their signs, and for whether rules cover them.
@lru_cache(maxsize=1 << 10)
def _results_in(headers: str) -> str:
    results: list[str] = []
    provider: set[str] = set()
    is_outside = False
    for found in _TRACE.finditer("\n" + headers):
        name, value = found.groups()
        if name == "authentication-results":
            value = _QUOTED.sub("", _QUOTED.sub("", value.lower()))
            if not is_outside:
                results.append(value)
                continue
            service = value.partition(";")[0].strip().partition(" ")[0]
            is_own = not provider.isdisjoint(_MICROSOFT) if "=" in service else owner_of(service) in provider
            return value if is_own else ""
        if name == "from":
            is_outside = True
        elif not is_outside:
            by = _BY.search(value)
            if by:
                provider.add(owner_of(by[1]))
            is_outside = _is_from_the_internet(value[: by.start()] if by else value) and not _FETCHED.search(value)
        if is_outside and results:
            break
    return ";".join(results)


@lru_cache(maxsize=1 << 14)
def owner_of(host: str) -> str:
    """The domain that someone registered: `mail.shop.co.uk` belongs to `shop.co.uk`."""
    return str(_suffixes().privatesuffix(host) or host.lower())


def is_ending(name: str) -> bool:
    """Whether domains can be registered under it."""
    return bool(_suffixes().publicsuffix(name, accept_unknown=False))


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList(accept_encoded_idn=False)


def _is_from_the_internet(origin: str) -> bool:
    """A hop that gives no address of its own network may be from anywhere."""
    addresses = _ADDRESS.findall(origin)
    if addresses:
        return not all(map(_is_local, addresses))
    host = origin.partition(" ")[2].partition(" ")[0]
    return "." in host and not host.endswith((".internal", ".local", ".localdomain"))


@lru_cache(maxsize=1 << 12)
def _is_local(address: str) -> bool:
    if ":" not in address:
        first, second = map(int, address.split(".")[:2])
        return first in (10, 127) or (first, second) == (192, 168) or (first == 172 and 16 <= second < 32)
    try:
        return ip_address(address).is_loopback or address.lower().startswith(("fc", "fd", "fe80"))
    except ValueError:
        return False
