"""One module for each command. Each defines ``command``, and imports its engine only when it runs."""
