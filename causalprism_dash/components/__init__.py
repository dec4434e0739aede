"""The Dash components: their arguments and their ids."""
