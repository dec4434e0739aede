"""The operator's settings. Each comes from the variable ``CAUSALPRISM_`` plus its name in capitals."""

from __future__ import annotations

import os
from dataclasses import dataclass, fields
from ipaddress import ip_address, ip_network
from pathlib import Path
from urllib.parse import urlsplit

from causalprism_dash.errors import CausalPrismError, require_choice

PREFIX = "CAUSALPRISM_"


@dataclass(frozen=True)
class Settings:
    workspace: str = "~/.causalprism"
    scheduler: str = ""
    public_url: str = ""
    #: Addresses or networks, parted by commas, whose forwarding headers are believed.
    proxy: str = ""
    user_header: str = ""
    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_client_secret: str = ""
    #: E-mail addresses and "@domains", parted by commas, or "*" for everyone whom the provider signs in.
    oidc_allow: str = ""
    log_level: str = ""

    @classmethod
    def from_environment(cls) -> Settings:
        given = {field.name: os.environ.get(PREFIX + field.name.upper(), "").strip() for field in fields(cls)}
        return cls(**{name: value for name, value in given.items() if value})

    def __post_init__(self) -> None:
        require_choice(f"{PREFIX}LOG_LEVEL", self.log_level.lower() or "info", ["debug", "info", "warning", "error"])
        url = urlsplit(self.public_url)
        if self.public_url and (url.scheme not in ("http", "https") or not url.hostname):
            raise CausalPrismError(
                f'{PREFIX}PUBLIC_URL must be like https://causal.example.com/, not "{self.public_url}".'
            )
        try:
            [ip_network(network) for network in _listed(self.proxy)]
        except ValueError as error:
            raise CausalPrismError(f"{PREFIX}PROXY must list addresses or networks: {error}.") from error
        if self.user_header and self.oidc_issuer:
            raise CausalPrismError(f"Set {PREFIX}USER_HEADER or {PREFIX}OIDC_ISSUER, and not both.")
        self._require_with("user_header", "proxy")
        self._require_with("oidc_issuer", "oidc_client_id", "oidc_client_secret", "oidc_allow", "public_url")

    @property
    def folder(self) -> Path:
        return Path(self.workspace).expanduser().resolve()

    @property
    def url_prefix(self) -> str:
        return urlsplit(self.public_url).path.rstrip("/") + "/"

    @property
    def allowed_users(self) -> list[str]:
        return _listed(self.oidc_allow.casefold())

    def trusts(self, peer: str) -> bool:
        """Whether a connection from this address comes from the operator's proxy."""
        try:
            return any(ip_address(peer) in ip_network(network) for network in _listed(self.proxy))
        except ValueError:
            return False

    def _require_with(self, given: str, *needed: str) -> None:
        lacking = [PREFIX + name.upper() for name in needed if not getattr(self, name)]
        if getattr(self, given) and lacking:
            raise CausalPrismError(f"{PREFIX}{given.upper()} is set, so set {' and '.join(lacking)} too.")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]
