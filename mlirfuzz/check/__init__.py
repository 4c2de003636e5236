"""The one way of checking cases: batch, compile, run, judge, confirm."""
