"""Links whose text names one site and whose target is another."""

import re
from urllib.parse import unquote

from engine.features.sender_proof import is_ending, owner_of

_HOST = r"(?:[^\W_][\w-]{0,62}+\.){1,8}[^\W\d_]{2,24}+"
_ADDRESS = re.compile(rf"(?<![\w@./-])(?:https?://|(?=www\.))({_HOST})(?![\w@-])", re.IGNORECASE)
_BARE = re.compile(rf"\W{{0,3}}({_HOST})(?:/\S*|\W{{0,3}})")
# After a scheme, a browser needs no slashes.
_TARGET = re.compile(r"(?:https?:[/\\]*|[/\\]{2,})(?:[^/\\?#]*@)?([^/\\?#:]+)", re.IGNORECASE)
_FILE_ENDINGS = frozenset(("zip", "mov", "py", "md", "sh", "rs", "pl", "ps", "so", "cc", "java", "pub"))
# Services that rewrite every link in honest mail, to count clicks or to scan the target.
_REWRITERS = frozenset(
    """list-manage.com mailchi.mp mandrillapp.com sendgrid.net awstrack.me rs6.net exct.net exacttarget.com
    mjt.lu pstmrk.it sparkpostmail.com spgo.io mailgun.org klclick.com klclick1.com klclick2.com klclick3.com
    hubspotlinks.com hubspotlinksstarter.com hubspotemail.net createsend.com createsend1.com aweber.com
    convertkit-mail.com convertkit-mail2.com kit-mail3.com mlsend.com mailerlite.com sendibt2.com sendibt3.com
    sendibm1.com sendibm3.com brevolinks.com acemlna.com acemlnb.com acemlnc.com acemlnd.com activehosted.com
    icptrack.com e2ma.net govdelivery.com substack.com beehiiv.com customeriomail.com intercom-mail.com
    mailanyone.net eloqua.com en25.com pardot.com actionnetwork.org ngpvan.com everyaction.com actionkit.com
    urldefense.com proofpoint.com mimecast.com mimecastprotect.com cudasvc.com sophos.com trendmicro.com
    outlook.com symantec.com cisco.com fireeye.com""".split()  # noqa: SIM905
)
# Smaller services are known by their addresses, but only where the sender names its own site.
_COUNTS_CLICKS = re.compile(r"click|track|trk|redirect|//(?:links?|url\d+|email|[rt])\.", re.IGNORECASE)
_NUMBERED_REWRITER = re.compile(r"(?:cmail|mkt)\d+\.com")


def is_disguised(text: str, target: str, sender: str) -> bool:
    """`text` is what a reader sees of the link."""
    if not (named := _site_in(text)) or not (host := host_of(target)):
        return False
    if f".{host}".endswith("." + named.removeprefix("www.")):
        return False
    owner, own = owner_of(host), owner_of(_spelled_out(sender.rpartition("@")[2]))
    if owner in (owner_of(named), own) or (owner_of(named) == own and _COUNTS_CLICKS.search(target, 0, 120)):
        return False
    return ".".join(host.split(".")[-2:]) not in _REWRITERS and not _NUMBERED_REWRITER.fullmatch(owner)


def host_of(target: str) -> str:
    """Where a browser would go, with letters of other scripts spelled out. Nothing if it is no web address."""
    goes_to = _TARGET.match(re.sub("[\t\r\n]", "", target.strip()))
    return _spelled_out(unquote(goes_to[1])) if goes_to else ""


def _site_in(text: str) -> str:
    if found := _ADDRESS.search(text):
        return _spelled_out(found[1])
    if found := _BARE.fullmatch(text.strip()):
        ending = found[1].rpartition(".")[2].lower()
        if ending in ("com", "example", "test") or (ending not in _FILE_ENDINGS and is_ending(ending)):
            return _spelled_out(found[1])
    return ""


def _spelled_out(host: str) -> str:
    host = host.lower().removesuffix(".")
    try:
        return host if host.isascii() else host.encode("idna").decode()
    except UnicodeError:
        return host
