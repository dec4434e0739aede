"""One of the host's own pages."""

import dash
from dash import html

dash.register_page(__name__, path="/")

layout = html.P("Open Vouchers to see whom the campaign worked for.")
