"""Learn for whom a treatment works, what would change an outcome, and whether to believe it."""

import lazy_loader

__version__ = "0.1.0"

# The public names are listed in __init__.pyi. Each is imported on first use, so nobody pays for an unused engine.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
