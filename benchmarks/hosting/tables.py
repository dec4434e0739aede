"""Tables to upload."""

from causalprism_dash.data.examples.campaign import simulate


def campaign_csv(rows: int, seed: int = 0) -> bytes:
    return simulate(seed, rows).to_csv(index=False).encode()


def campaign_parquet(rows: int, seed: int = 0) -> bytes:
    return simulate(seed, rows).to_parquet()
