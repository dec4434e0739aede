"""Limits that an operator can change."""

import os

from causalprism_dash.errors import CausalPrismError


def configured(name: str, usual: int) -> int:
    """The limit that ``CAUSALPRISM_MAX_<NAME>`` sets, or else the usual one."""
    variable = f"CAUSALPRISM_MAX_{name.upper()}"
    text = os.environ.get(variable) or str(usual)
    if not text.isdecimal() or int(text) == 0:
        raise CausalPrismError(f'{variable} must be a whole number above zero, not "{text}".')
    return int(text)
