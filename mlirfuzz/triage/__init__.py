"""Which failures are one bug, which bugs are known, and the corpus that records them."""
