"""Which broker to use and how to trust it, from what the user gave. Nothing here connects."""

import ipaddress
import os
import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from motekey.common import reading
from motekey.common.errors import MotekeyError

PASSWORD_VARIABLE = "MOTEKEY_MQTT_PASSWORD"
DEFAULT_PREFIX = "motekey"

_PORTS = {"mqtt": 1883, "mqtts": 8883}
_PREFIX = re.compile(r"[\w.-]+(?:/[\w.-]+)*")
_LONGEST_URL = 1024
_LONGEST_PASSWORD = 16 * reading.KB
# The text is never quoted, since one that is mistyped may hold a password anywhere.
_MALFORMED = "--mqtt takes mqtts://[USER@]HOST[:PORT][/PREFIX], or mqtt:// for no TLS"
_SOURCES = f"--mqtt-password-file or {PASSWORD_VARIABLE}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    prefix: str
    user: str | None
    password: str | None = field(repr=False)
    tls: ssl.SSLContext | None

    @property
    def name(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def _password(file: Path | None) -> str | None:
    if file is None:
        found = os.environ.get(PASSWORD_VARIABLE)
        if found and not (found.isprintable() and len(found) <= _LONGEST_PASSWORD // 4):
            raise MotekeyError(f"{PASSWORD_VARIABLE} is not one short line of text")
        return found or None
    try:
        lines = list(filter(str.strip, reading.text(file, _LONGEST_PASSWORD).content.splitlines()))
    except MotekeyError as error:
        raise MotekeyError(f"{file}: {error.message}") from None
    if len(lines) != 1:
        raise MotekeyError(f"{file} must hold the password and nothing else, on one line")
    if lines[0] != lines[0].strip():
        raise MotekeyError(
            f"{file}: the password starts or ends with a space."
            f" Remove that, or if it belongs there, give the password in {PASSWORD_VARIABLE}"
        )
    return lines[0]


def _tls(ca_file: Path | None) -> ssl.SSLContext:
    """It checks the certificate and the host's name. A file replaces the system's roots."""
    try:
        return ssl.create_default_context(cafile=ca_file)
    except ssl.SSLError:
        raise MotekeyError(f"{ca_file} holds no certificate in PEM") from None
    except OSError as error:
        raise MotekeyError(f"{ca_file}: {error.strerror}") from None


def parse(url: str, password_file: Path | None = None, ca_file: Path | None = None) -> Broker:
    try:
        parts = urlsplit(url.strip())
        host, port, user = parts.hostname or "", parts.port, unquote(parts.username or "")
        host.encode("idna")
    except ValueError:
        raise MotekeyError(_MALFORMED) from None
    if parts.password is not None:
        raise MotekeyError(
            f"--mqtt holds a password, which other users can see in the list of processes:"
            f" give {_SOURCES}"
        )
    is_plain = len(url) <= _LONGEST_URL and (url.strip() + user).isprintable()
    if parts.scheme not in _PORTS or not host or port == 0 or not is_plain or {*"?#"} & {*url}:
        raise MotekeyError(_MALFORMED)
    prefix = parts.path.strip("/") or DEFAULT_PREFIX
    if not _PREFIX.fullmatch(prefix):
        raise MotekeyError("the prefix in --mqtt may hold letters, digits and _.- between slashes")
    password, is_secure = _password(password_file), parts.scheme == "mqtts"
    if password and not user:
        raise MotekeyError(f"a password from {_SOURCES} needs a user: give --mqtt with USER@HOST")
    if password and not is_secure and not is_loopback(host):
        raise MotekeyError("the password would cross the network in clear: give --mqtt mqtts://...")
    if ca_file and not is_secure:
        raise MotekeyError("--mqtt-ca-file is for TLS: give --mqtt mqtts://...")
    tls = _tls(ca_file) if is_secure else None
    return Broker(host, port or _PORTS[parts.scheme], prefix, user or None, password, tls)
