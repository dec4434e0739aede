from .data.examples import example as example
from .data.table import read_table as read_table
from .effects.estimate import Estimate as Estimate
from .errors import Cancelled as Cancelled
from .errors import CausalPrismError as CausalPrismError
from .graphs.graph import CausalGraph as CausalGraph
from .rules.rule import Rule as Rule
