"""The page with the views. The search runs once, on the first visit."""

from functools import cache

import dash
from dash import html

import causalprism_dash as cp

dash.register_page(__name__)


@cache
def subgroups() -> cp.Subgroups:
    return cp.Study(cp.example("campaign"), treatment="voucher", outcome="spend").mine()


def layout(**_query: str) -> html.Div:
    views = [cp.SubgroupRanking(subgroups(), aio_id="vouchers"), cp.EffectValidation(subgroups(), aio_id="vouchers")]
    return html.Div(views, style={"display": "grid", "gap": 12})
