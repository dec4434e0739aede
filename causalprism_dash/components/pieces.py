"""The visual language for layouts written in Python. ``assets/kit/pieces.js`` has the same for React views.

The styles apply only inside an element of the class ``cp``, which the dashboard and every view already are.
"""

from __future__ import annotations

from typing import Any

from dash import html

from causalprism_dash.components.view import View


def help_tip(term: str) -> View:
    """A question mark that explains a term of the glossary."""
    return View("help-tip", settings={"term": term}, className="cp-inline")


def card(title: str, *children: Any, term: str | None = None, actions: Any = None) -> html.Section:
    heading = [html.H2(title), help_tip(term) if term else None, html.Div(actions, className="cp-actions")]
    return html.Section(
        [html.Div(heading, className="cp-card-head"), html.Div(list(children), className="cp-card-body")],
        className="cp-card",
    )


def button(label: str, id: Any, *, primary: bool = False, **props: Any) -> html.Button:
    return html.Button(label, id=id, type="button", className="cp-button" + " cp-primary" * primary, **props)


def link_button(label: str, href: str, *, primary: bool = False) -> html.A:
    return html.A(label, href=href, className="cp-button" + " cp-primary" * primary)


def field(label: str, control: Any, hint: str | None = None) -> html.Label:
    parts = [html.Span(label, className="cp-label"), control, html.Span(hint, className="cp-hint") if hint else None]
    return html.Label(parts, className="cp-field")


def empty(title: str, text: str, action: Any = None) -> html.Div:
    """What a place shows before there is anything in it, with the way forward."""
    return html.Div([html.Strong(title), html.P(text), action], className="cp-empty")


def loading(text: str = "Loading") -> html.Div:
    return html.Div([html.Span(className="cp-spinner"), text], className="cp-loading", role="status")


def notice(text: object, tone: str = "error") -> html.Div:
    """A message in place. ``tone`` is "error", "warning" or "info"."""
    return html.Div(str(text), className=f"cp-notice cp-{tone}", role="alert" if tone == "error" else "status")
