"""Finding the flag, the pass or the release at fault."""
