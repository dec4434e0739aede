"""Event logs, and the case tables made from them."""
