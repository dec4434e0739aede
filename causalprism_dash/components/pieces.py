"""The empty, loading and error states for layouts written in Python. ``assets/kit/pieces.js`` has them for views."""

from __future__ import annotations

from dash import html


def empty(title: str, text: str, link: str, href: str) -> html.Div:
    """What a place shows when there is nothing in it, with the way forward."""
    way = html.A(link, href=href, className="cp-button cp-primary")
    return html.Div([html.Strong(title), html.P(text), way], className="cp-empty")


def advice(text: str, link: str, href: str) -> html.Div:
    """A line above a page that may be the wrong one, with the way to the right one."""
    return html.Div([html.Div(text), html.A(link, href=href, className="cp-button")], className="cp-notice cp-info")


def loading() -> html.Div:
    return html.Div([html.Span(className="cp-spinner"), "Loading"], className="cp-loading", role="status")


def notice(error: object) -> html.Div:
    return html.Div(str(error), className="cp-notice cp-error", role="alert")
