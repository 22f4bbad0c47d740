"""One HTTPS server on loopback that stands in for named sites, in this process only."""

import contextlib
import datetime
import socket
import ssl

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from retenu.reader.fetch.download import trusted_roots
from support.web import Web


@contextlib.contextmanager
def stand_in_for(hosts, folder, monkeypatch):
    """Every connection goes to the server, whose certificate is in SSL_CERT_FILE."""
    certificate, key = _self_signed(hosts, folder)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    web = Web(tls=context)
    host, port = web.host.split(":")
    connect = socket.create_connection
    monkeypatch.setattr(socket, "create_connection", lambda *_, **__: connect((host, port), 10))
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    trusted_roots.cache_clear()
    try:
        yield web
    finally:
        trusted_roots.cache_clear()
        web.close()


def _self_signed(hosts, folder):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName(map(x509.DNSName, hosts)), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (folder / "site.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "site.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    )
    return folder / "site.pem", folder / "site.key"
