"""The three views in a plain Dash app. Run it with ``python examples/minimal.py``."""

from dash import Dash, html

import causalprism_dash as cp

found = cp.Study(cp.example("campaign"), treatment="voucher", outcome="spend").mine()

app = Dash(__name__)
app.layout = html.Div(
    [
        cp.SubgroupRanking(found, aio_id="sales"),
        cp.EffectValidation(found, aio_id="sales"),
        cp.CovariateProjection(found, aio_id="sales"),
    ],
    style={"display": "grid", "gap": 12},
)
cp.register(app)

if __name__ == "__main__":
    app.run()
