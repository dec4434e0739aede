from .data.table import read_table as read_table
from .errors import Cancelled as Cancelled
from .errors import CausalPrismError as CausalPrismError
