"""The three ways to sign in. Each tells who the present user is, and adds the routes that it needs."""

from __future__ import annotations

import logging
from functools import partial
from typing import Any, NamedTuple, Protocol

import flask
from flask.typing import ResponseReturnValue

from causalprism_dash.app.hosting.accounts import Accounts, TooManyAttempts
from causalprism_dash.app.hosting.doorway import doorway
from causalprism_dash.app.hosting.sessions import Sessions
from causalprism_dash.app.hosting.settings import Settings
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.workspace.files import hashed, making_room
from causalprism_dash.workspace.quotas import Quotas

MOST_FORM_BYTES = 10_000
PROVIDER_SECONDS = 10

log = logging.getLogger(__name__)


class User(NamedTuple):
    """``owner`` keys the user's workspace, and ``name`` is shown."""

    owner: str
    name: str


class SignIn(Protocol):
    def user(self) -> User | None: ...

    def add_routes(self, server: flask.Flask) -> None: ...


def way_to_sign_in(settings: Settings, quotas: Quotas) -> SignIn | None:
    if settings.user_header:
        return ByHeader(settings)
    if settings.oidc_issuer:
        return ByProvider(settings)
    return ByPassword(settings, quotas) if Accounts(settings.folder).names() else None


class ByHeader:
    """The operator's proxy has signed the user in, and names them in a header."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def user(self) -> User | None:
        name = flask.request.headers.get(self._settings.user_header, "").strip()
        return User(name, name) if name and flask.request.environ["causalprism.from_proxy"] else None

    def add_routes(self, server: flask.Flask) -> None:
        """The proxy has the pages for signing in and out."""


class BySession:
    """What the two ways with pages of their own share."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._sessions = settings, Sessions(settings.folder)
        self._page = partial(doorway, settings.url_prefix)

    def add_routes(self, server: flask.Flask) -> None:
        prefix = self._settings.url_prefix
        server.secret_key = self._sessions.secret()
        server.config.update(
            # Browsers share cookies between the ports of a host, so each workspace has its own.
            SESSION_COOKIE_NAME=f"causalprism-{hashed(server.secret_key)[:8]}",
            SESSION_COOKIE_PATH=prefix,
            SESSION_COOKIE_SAMESITE="Lax",
            SESSION_COOKIE_SECURE=self._settings.public_url.startswith("https"),
        )
        server.add_url_rule(f"{prefix}sign-in", "sign_in", self.sign_in, methods=["GET", "POST"])
        server.add_url_rule(f"{prefix}sign-out", "sign_out", self.sign_out, methods=["POST"])

    def sign_in(self) -> ResponseReturnValue:
        raise NotImplementedError

    def sign_out(self) -> ResponseReturnValue:
        self._sessions.end()
        return self._page("You are signed out", again=True)

    def _welcome(self, **user: Any) -> ResponseReturnValue:
        with making_room(self._settings.folder):
            self._sessions.begin(**user)
        return flask.redirect(self._settings.url_prefix, 303)


class ByPassword(BySession):
    def __init__(self, settings: Settings, quotas: Quotas) -> None:
        super().__init__(settings)
        self._accounts, self._most_attempts = Accounts(settings.folder), quotas.sign_in_attempts

    def user(self) -> User | None:
        session = self._sessions.current() or {}
        is_valid = "stamp" in session and session["stamp"] == self._accounts.stamp(session["name"])
        return User(session["name"], session["name"]) if is_valid else None

    def sign_in(self) -> ResponseReturnValue:
        if flask.request.method != "POST":
            return self._page("Sign in", form=True)
        flask.request.max_content_length = MOST_FORM_BYTES
        name, password = flask.request.form["name"].strip().casefold(), flask.request.form["password"]
        try:
            with making_room(self._settings.folder):
                is_right = self._accounts.verify(name, password, str(flask.request.remote_addr), self._most_attempts)
            if is_right:
                return self._welcome(name=name, stamp=self._accounts.stamp(name))
        except CausalPrismError as error:
            return self._page("Sign in", str(error), form=True), 429 if isinstance(error, TooManyAttempts) else 507
        log.warning("sign-in failed")
        return self._page("Sign in", "The name or the password is wrong.", form=True)


class ByProvider(BySession):
    """OpenID Connect, with the authorisation code flow and PKCE."""

    def user(self) -> User | None:
        session = self._sessions.current() or {}
        is_valid = "subject" in session and self._allows(session["email"])
        return User(f"{self._settings.oidc_issuer} {session['subject']}", session["name"]) if is_valid else None

    def add_routes(self, server: flask.Flask) -> None:
        from authlib.integrations.flask_client import OAuth

        super().add_routes(server)
        server.add_url_rule(f"{self._settings.url_prefix}sign-in/callback", "signed_in", self.signed_in)
        self._provider = OAuth(server).register(
            "provider",
            client_id=self._settings.oidc_client_id,
            client_secret=self._settings.oidc_client_secret,
            server_metadata_url=f"{self._settings.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": "openid email profile",
                "code_challenge_method": "S256",
                "default_timeout": PROVIDER_SECONDS,
            },
        )

    def sign_in(self) -> ResponseReturnValue:
        try:
            return self._provider.authorize_redirect(f"{self._settings.public_url.rstrip('/')}/sign-in/callback")
        except OSError:
            log.exception("The identity provider did not answer.")
            return self._page("Signing in failed", "The identity provider did not answer.", again=True), 502

    def signed_in(self) -> ResponseReturnValue:
        from authlib.common.errors import AuthlibBaseError
        from joserfc.errors import JoseError

        try:
            claims = self._provider.authorize_access_token()["userinfo"]
        except (AuthlibBaseError, JoseError, OSError, KeyError, ValueError):
            log.exception("The identity provider's answer was refused.")
            return self._page(
                "Signing in failed", "The identity provider did not confirm who you are.", again=True
            ), 403
        email = claims.get("email", "").casefold() if claims.get("email_verified") is True else ""
        if not self._allows(email):
            return self._page(
                "No access", "Your account is not allowed here. Ask whoever runs this server.", again=True
            ), 403
        return self._welcome(subject=claims["sub"], email=email, name=claims.get("name") or email or claims["sub"])

    def _allows(self, email: str) -> bool:
        return bool({"*", email, "@" + email.rpartition("@")[2]} & set(self._settings.allowed_users))
