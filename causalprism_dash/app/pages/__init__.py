"""The dashboard's pages, one to a module. Each names its ``Page`` in ``PAGE``, and is served under its own name."""
