"""Cases, and the one way of checking them: batch, compile, run, compare, confirm."""
