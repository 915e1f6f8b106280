"""Made-up bulk mail, and a sender's server of our own.

Names are never looked up and addresses never dialled: whatever is asked for, the stand-ins lead to that one server.
"""

import socket
import ssl
import threading
import time
from contextlib import contextmanager, suppress
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from engine.subscriptions.one_click import Network
from tests.systems import INFO, wine_cannot_load

DAY = 24 * 3600
HOST = "leave.shop.example"
PUBLIC = "1.2.3.4"
ONE_CLICK = "List-Unsubscribe-Post: List-Unsubscribe=One-Click\n"
SIGNED = "from:subject:List-Unsubscribe:List-Unsubscribe-Post"


def bulk(
    sender="news@shop.example",
    subject="This week",
    days_ago=1,
    link=f"<https://{HOST}/u?id=7>",
    more=ONE_CLICK,
    checks="dkim=pass header.d={0}; dmarc=pass header.from={0}",
    signed=SIGNED,
):
    domain = sender.rpartition("@")[2].rstrip(">")
    results = f"Authentication-Results: mx.home.example; {checks.format(domain)}\n" if checks else ""
    return (
        f"{results}Received: from out.{domain} ([203.0.113.9]) by mx.home.example with ESMTPS\n"
        f"DKIM-Signature: v=1; a=rsa-sha256; d={domain}; s=one; bh={'A' * 44};\n b={'B' * 344};\n h={signed}\n"
        f"From: {sender}\nSubject: {subject}\nDate: {formatdate(time.time() - days_ago * DAY)}\n"
        + (f"List-Unsubscribe: {link}\n" if link else "")
        + f"{more}\n{subject} from {domain}, {days_ago} days ago\n"
    )


def write_maildir(root, messages):
    """Each message comes with its flags."""
    for holder in ("cur", "new", "tmp"):
        (root / holder).mkdir(parents=True, exist_ok=True)
    known = len(list((root / "cur").iterdir()))
    for number, (text, flags) in enumerate(messages, known):
        (root / "cur" / f"{1700000000 + number}.M{number}.test{INFO}{flags}").write_text(text, encoding="utf-8")
    return root


@contextmanager
def senders_server():
    """Its paths say how it answers: `/status/500`, `/drip` or `/babble`; any other with 200."""
    if wine_cannot_load("trustme"):
        pytest.skip("this Wine cannot load cryptography, which makes the server's certificate")
    import trustme

    seen = SimpleNamespace(requests=[], resolved=[], dialled=[], addresses=[PUBLIC])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            seen.requests.append(SimpleNamespace(line=self.requestline, headers=dict(self.headers), body=body))
            if self.path == "/drip":
                with suppress(OSError):
                    while True:
                        self.wfile.write(b"H")
                        time.sleep(0.05)
            elif self.path == "/babble":
                self.wfile.write(b"hello\r\n\r\n")
            else:
                self.send_response(int(self.path[8:]) if self.path.startswith("/status/") else 200)
                self.send_header("Location", f"https://{HOST}/elsewhere")
                self.send_header("Set-Cookie", "visitor=1")
                self.end_headers()

        do_GET = do_POST

        def log_message(self, *_):
            pass

    authority, served = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(HOST).configure_cert(served)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.socket = served.wrap_socket(server.socket, server_side=True)

    def resolve(host, port):
        seen.resolved.append(host)
        return seen.addresses

    def connect(address, seconds):
        seen.dialled.append(address)
        return socket.create_connection(server.server_address, seconds)

    def trust():
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        authority.configure_trust(context)
        return context

    seen.authority = authority
    seen.network = Network(resolve, connect, trust)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield seen
    finally:
        server.shutdown()
        server.server_close()
