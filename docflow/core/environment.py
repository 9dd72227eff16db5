"""Read the operator's settings from the environment, and name any that cannot be used."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from docflow.pipeline import limits

Network = IPv4Network | IPv6Network
MAIL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}
SSL_MODES = ("DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY")
SSL_FILES = ("ca", "capath", "cert", "key")
MYSQL_OPTIONS = (
    *(f"ssl_{option}" for option in ("mode", *SSL_FILES, "cipher")),
    *("connect_timeout", "read_timeout", "write_timeout", "unix_socket", "compress", "charset"),
    *("collation", "init_command", "sql_mode", "isolation_level", "auth_plugin"),
    *("read_default_file", "read_default_group", "server_public_key_path"),
)
TOPIC_PAIR = re.compile(r"(arn:aws[\w-]*:sns:[\w-]+:\d{12}:[\w-]+) *= *(sns|https?://\S+)")


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def items(name: str) -> list[str]:
    return [item.strip() for item in text(name).split(",") if item.strip()]


def choice(name: str, default: str, *others: str) -> str:
    value, allowed = text(name, default).upper(), (default, *others)
    if value not in allowed:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(allowed)}, not {value!r}.")
    return value


def number(name: str, default: int, least: int = 1) -> int:
    try:
        return limits.setting(name, default, least)
    except limits.BadNumber as error:
        raise ImproperlyConfigured(str(error)) from None


def folder(name: str, default: Path) -> Path:
    value = text(name, str(default))
    if "://" in value:
        raise ImproperlyConfigured(f"{name} must be a folder, not {value!r}.")
    path = Path(value).expanduser().resolve()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"{name}: cannot make {path}: {error.strerror}.") from error
    return path


def address(name: str, default: str) -> tuple[str, int]:
    value = text(name, default)
    with suppress(ValueError):
        parts = urlsplit(f"//{value}")
        if parts.hostname and parts.port is not None:
            return parts.hostname, parts.port
    raise ImproperlyConfigured(f"{name} must be a host and port, like {default}, not {value!r}.")


def hosts_and_networks(name: str) -> list[str]:
    for item in items(name):
        try:
            if "/" in item or "*" in item:
                ip_network(item, strict=False)
        except ValueError as error:
            raise ImproperlyConfigured(
                f"{name} takes hosts and networks, like erp.local:8080,10.0.0.0/24, "
                "and no URLs or wildcards."
            ) from error
    return items(name)


def network_clients(name: str) -> list[tuple[Network, str]]:
    """`network=client` pairs, the narrowest network first."""
    pairs = []
    for item in items(name):
        try:
            network, client = item.split("=")
            pairs.append((ip_network(network.strip(), strict=False), client.strip()))
        except ValueError as error:
            raise ImproperlyConfigured(
                f"{name} takes network=client pairs, like 10.0.0.0/24=billing, not {item!r}."
            ) from error
    return sorted(pairs, key=lambda pair: pair[0].num_addresses)


def proxies(is_needed: bool) -> list[Network]:
    try:
        networks = [ip_network(item, strict=False) for item in items("DOCFLOW_PROXIES")]
    except ValueError as error:
        raise ImproperlyConfigured(
            f"DOCFLOW_PROXIES takes addresses or networks, like 127.0.0.1,10.0.5.0/24: {error}."
        ) from error
    if any(network.prefixlen == 0 for network in networks):
        raise ImproperlyConfigured(
            "DOCFLOW_PROXIES names every address, so anyone could pass for anyone. "
            "Name only the proxies."
        )
    if is_needed and not networks:
        raise ImproperlyConfigured(
            "These settings put docflow behind a proxy. Name its address, as in "
            "DOCFLOW_PROXIES=127.0.0.1, so that its callers can be told apart."
        )
    return networks


def public_url() -> str:
    """The origin at which a TLS proxy offers the service, as a browser writes it; or nothing."""
    if not (value := text("DOCFLOW_PUBLIC_URL")):
        return ""
    origin = value.lower().rstrip("/")
    with suppress(ValueError):
        parts = urlsplit(origin)
        is_bare = origin == f"https://{parts.netloc}" and "@" not in origin
        if is_bare and parts.hostname and parts.port != 0:
            return origin.removesuffix(":443")
    raise ImproperlyConfigured(
        "DOCFLOW_PUBLIC_URL must be an https address with no path, like https://docs.example.org."
    )


def topics(name: str) -> dict[str, str]:
    """`topic ARN=destination` pairs. A destination is an HTTP address, or `sns` for the topic."""
    pairs = {}
    for item in items(name):
        if not (pair := TOPIC_PAIR.fullmatch(item)):
            raise ImproperlyConfigured(
                f"{name} takes pairs like arn:aws:sns:eu-west-1:123456789012:done=sns or "
                f"arn:aws:sns:eu-west-1:123456789012:done=https://host/path, not {item!r}."
            )
        pairs[pair[1]] = pair[2]
    return pairs


def database(name: str, default_file: Path) -> dict[str, Any]:
    url = text(name)
    config: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": default_file}
    if url:
        config = _parse_database_url(name, url)
    elif not default_file.exists():
        default_file.touch(0o600)  # SQLite would let every user of the machine read it
    if url.startswith("mysql://"):
        config |= _mysql_options(name, config)
        options = {
            "charset": "utf8mb4",
            "isolation_level": "read committed",
            "connect_timeout": 5,
            # Leases use the database's clock, which follows the connection's zone.
            "init_command": "SET time_zone = '+00:00', sql_mode = 'STRICT_TRANS_TABLES'",
        }
    else:
        options = {
            # A transaction that reads and then writes would otherwise fail without waiting.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON",
        }
    return config | {"OPTIONS": options | config.get("OPTIONS", {})}


def _parse_database_url(name: str, url: str) -> dict[str, Any]:
    if url.startswith(("mysql://", "sqlite:///")):
        with suppress(ValueError):
            config: dict[str, Any] = environ.Env.db_url_config(url)
            # A slash in the password moves the host into the name.
            if config["NAME"] not in ("", ":memory:") and "@" not in config["NAME"]:
                return config
    # Without the value, which may hold a password.
    raise ImproperlyConfigured(
        f"{name} must be like mysql://user:password@host/name, with the password percent-encoded, "
        "or sqlite:////path/of/a/file."
    )


def _mysql_options(name: str, config: dict[str, Any]) -> dict[str, Any]:
    """Translate the URL's options, spelt as MySQL's own programs spell them, for the driver."""
    options = {key.replace("-", "_"): value for key, value in config.get("OPTIONS", {}).items()}
    if options.keys() - MYSQL_OPTIONS:
        # Without the option, which may be the end of a password that holds a question mark.
        known = ", ".join(MYSQL_OPTIONS).replace("_", "-")
        raise ImproperlyConfigured(f"{name} has an unknown option. It takes {known}.")
    ssl = {key: str(options.pop(f"ssl_{key}")) for key in SSL_FILES if f"ssl_{key}" in options}
    for key, path in ssl.items():
        if not os.access(path, os.R_OK):
            raise ImproperlyConfigured(f"{name}: cannot read {path}, which ssl-{key} names.")
    has_authority = "ca" in ssl or "capath" in ssl
    mode = str(options.pop("ssl_mode", "VERIFY_CA" if has_authority else "PREFERRED")).upper()
    if mode not in SSL_MODES:
        raise ImproperlyConfigured(
            f"{name}: ssl-mode must be one of {', '.join(SSL_MODES)}, not {mode!r}."
        )
    cipher = options.pop("ssl_cipher", "DEFAULT")
    if mode != "DISABLED":
        # MariaDB's client library takes PREFERRED as DISABLED, unless it is given a TLS option.
        options["ssl"] = ssl | {"cipher": cipher}
    # It also takes VERIFY_CA as VERIFY_IDENTITY. Given only an authority, it checks just that.
    if not (mode == "VERIFY_CA" and has_authority):
        options["ssl_mode"] = mode
    return {"OPTIONS": options, "REQUIRE_TLS": mode not in ("DISABLED", "PREFERRED")}


def mail_server(name: str, recipients: list[str]) -> dict[str, Any]:
    """Django's EMAIL_ settings."""
    url = text(name)
    if bool(url) != bool(recipients):
        raise ImproperlyConfigured(f"Set both {name} and DOCFLOW_MAIL_TO, or neither.")
    if not url:
        return {}
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in MAIL_PORTS and parts.hostname:
            port = parts.port or MAIL_PORTS[parts.scheme]
            return environ.Env.email_url_config(url) | {"EMAIL_PORT": port}
    # Without the value, which may hold a password.
    raise ImproperlyConfigured(
        f"{name} must be like smtp://host:25, smtp+tls://user:password@host or smtp+ssl://host."
    )


def generated_secret(path: Path) -> str:
    if not path.exists():
        # Linking a finished file lets processes that start together agree on one secret.
        with (
            tempfile.NamedTemporaryFile("w", dir=path.parent) as temporary,
            suppress(FileExistsError),
        ):
            temporary.write(secrets.token_urlsafe(48))
            temporary.flush()
            os.fsync(temporary.fileno())
            path.hardlink_to(temporary.name)
    return path.read_text().strip()
