"""What the components ask of the server: thin wiring over engines and figures."""
