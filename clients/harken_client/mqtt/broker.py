"""Where the broker is, and how to be let in."""

import ssl
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

_PORTS = {"mqtt": 1883, "mqtts": 8883}


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: ssl.SSLContext | None = None

    @classmethod
    def at(
        cls, url: str, *, password: str | None = None, authority: Path | None = None, certificate: Path | None = None
    ) -> "Broker":
        """From mqtt://USER@HOST:PORT, or mqtts:// for TLS. Raises ValueError, which never repeats the address."""
        try:
            parts = urlsplit(url if "://" in url else f"mqtt://{url}")
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port or _PORTS[parts.scheme]
            is_valid = host and parts.scheme in _PORTS and parts.path in ("", "/")
        except (ValueError, KeyError):
            is_valid = False
        if not is_valid:
            raise ValueError("that is not a broker's address: write it as mqtt://USER@HOST:1883, or mqtts:// for TLS")
        if parts.password is not None:
            raise ValueError("every user here can read a password in the address: give it with --password-file")
        if password and not parts.username:
            raise ValueError("a password needs a user: write the address as mqtt://USER@HOST")
        if parts.scheme == "mqtt" and (authority or certificate):
            raise ValueError("certificates are for TLS: start the address with mqtts://")
        tls = _tls(authority, certificate) if parts.scheme == "mqtts" else None
        return cls(host, port, unquote(parts.username) if parts.username else None, password, tls)

    def __str__(self) -> str:
        return f"{self.host}, port {self.port}"


def _tls(authority: Path | None, certificate: Path | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=authority)
    except OSError:
        raise ValueError(f"cannot read a certificate in {authority}: give a PEM file") from None
    try:
        if certificate:
            context.load_cert_chain(certificate, password="")
    except OSError:
        raise ValueError(f"cannot use {certificate}: give a PEM file with a certificate and its unlocked key") from None
    return context
