"""Where messages to people arrive, all on loopback: a mail server, and stand-ins for Slack and Teams."""

import email
import email.policy
import ssl
import subprocess
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from pagemodel.stack._ports import LOOPBACK, free_port


class Mailbox:
    """The handler of an SMTP server. It refuses the reader `gone`."""

    def __init__(self, port):
        self.port = port
        self.mails = []

    def address(self, to="ana@team.example"):
        return f"mailto://{LOOPBACK}:{self.port}?from=crawls@team.example&to={to}"

    async def handle_RCPT(self, server, session, envelope, reader, options):
        if reader.startswith("gone@"):
            return "550 No such user"
        envelope.rcpt_tos.append(reader)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        text = envelope.content.replace(b"\r\n", b"\n")
        self.mails.append(email.message_from_bytes(text, policy=email.policy.default))
        return "250 OK"


@contextmanager
def mail_server():
    mailbox = Mailbox(free_port())
    server = Controller(mailbox, hostname=LOOPBACK, port=mailbox.port, server_hostname="localhost")
    server.start()
    try:
        yield mailbox
    finally:
        server.stop()


def turn_to_https(site, folder):
    """Apprise reaches Teams by HTTPS alone. Gives the certificate to trust."""
    certificate = folder / "certificate.pem"
    key = folder / "key.pem"
    kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    names = ["-subj", "/CN=teams", "-addext", f"subjectAltName=IP:{LOOPBACK}"]
    command = ["openssl", "req", "-x509", *kind, *names, "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    site._server.socket = context.wrap_socket(site._server.socket, server_side=True)
    return certificate
