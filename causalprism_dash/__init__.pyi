from .errors import Cancelled as Cancelled
from .errors import CausalPrismError as CausalPrismError
