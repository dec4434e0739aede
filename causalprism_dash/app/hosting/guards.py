"""What every request must pass: a known Host, no cross-site write, and a signed-in user where there is a way."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import urlsplit

import flask
from flask.typing import ResponseReturnValue
from werkzeug.middleware.proxy_fix import ProxyFix

from causalprism_dash.app.hosting.doorway import doorway
from causalprism_dash.app.hosting.settings import Settings, is_loopback
from causalprism_dash.app.hosting.sign_in import SignIn
from causalprism_dash.callbacks.routes import MOST_REQUEST_MB
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.workspace.quotas import MEGABYTE

OPEN_ENDPOINTS = ("health", "sign_in", "signed_in", "sign_out")
READS = ("GET", "HEAD", "OPTIONS")
MOST_BODY_BYTES = MOST_REQUEST_MB * MEGABYTE
NO_WAY_TO_SIGN_IN = (
    "Without a way to sign in, this serves only its own machine. Make an account with: causalprism users add NAME. "
    "Or set CAUSALPRISM_OIDC_ISSUER, or CAUSALPRISM_USER_HEADER and CAUSALPRISM_PROXY."
)
# Plotly's WebGL plots compile their code as they run.
POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-eval' {scripts}; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; base-uri 'none'; frame-ancestors 'self'"
)


def require_sign_in(settings: Settings, sign_in: SignIn | None, host: str = "localhost") -> None:
    """Refuse to start a server that is meant for other machines and lets everyone in."""
    if sign_in is None and (settings.public_url or not is_loopback(host)):
        raise CausalPrismError(NO_WAY_TO_SIGN_IN)


def guard(server: flask.Flask, settings: Settings, sign_in: SignIn | None, script_hashes: Iterable[str]) -> None:
    require_sign_in(settings, sign_in)
    server.config["MAX_CONTENT_LENGTH"] = MOST_BODY_BYTES
    server.wsgi_app = _behind_proxy(server.wsgi_app, settings)  # type: ignore[method-assign]
    public = tuple(settings.url_prefix + folder for folder in ("shared/", "_causalprism/assets"))
    headers = {
        "Content-Security-Policy": POLICY.format(scripts=" ".join(script_hashes)),
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",
        "Cache-Control": "no-store",
    }

    @server.before_request
    def admit() -> ResponseReturnValue | None:
        request = flask.request
        if request.endpoint == "health":
            return None
        if refusal := _refusal(request, settings, sign_in):
            return flask.Response(refusal, 403, mimetype="text/plain")
        if sign_in is None or request.endpoint in OPEN_ENDPOINTS or str(request.endpoint).startswith(public):
            return None
        flask.g.user = sign_in.user()
        if flask.g.user is not None:
            return None
        if request.method == "GET" and "sign_in" in server.view_functions:
            return flask.redirect(flask.url_for("sign_in"))
        return doorway(settings.url_prefix, "You are not signed in"), 401

    @server.after_request
    def protect(response: flask.Response) -> flask.Response:
        for name, value in headers.items():
            # Dash revalidates its own files by their ETag.
            if name != "Cache-Control" or "ETag" not in response.headers:
                response.headers.setdefault(name, value)
        return response


def _refusal(request: flask.Request, settings: Settings, sign_in: SignIn | None) -> str | None:
    host, public = urlsplit(f"//{request.host}").hostname, urlsplit(settings.public_url)
    if sign_in is None:
        is_forwarded = any(name in request.headers for name in ("Forwarded", "X-Forwarded-For", "X-Real-IP"))
        if is_forwarded or not is_loopback(request.remote_addr) or not is_loopback(host):
            return NO_WAY_TO_SIGN_IN
    # A cookie stays with its own host name. A header does not, so a page on another name could forge it.
    elif (settings.public_url or settings.user_header) and not (is_loopback(host) or host == (public.hostname or "")):
        return "This server does not go by that name. Set CAUSALPRISM_PUBLIC_URL to its address."
    if request.method not in READS and _is_cross_site(request, public.netloc):
        return "Another site may not make changes here."
    return None


def _is_cross_site(request: flask.Request, public_host: str) -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    return request.origin is not None and request.origin.partition("://")[2] not in (request.host, public_host or None)


def _behind_proxy(application: Callable[..., Any], settings: Settings) -> Callable[..., Any]:
    """Take the visitor's address from X-Forwarded-For, but only on a connection from the named proxy."""
    forwarded = ProxyFix(application, x_for=1, x_proto=0)

    def choose(environ: dict[str, Any], start_response: Callable[..., Any]) -> Any:
        environ["causalprism.from_proxy"] = trusted = settings.trusts(environ.get("REMOTE_ADDR", ""))
        return (forwarded if trusted else application)(environ, start_response)

    return choose
