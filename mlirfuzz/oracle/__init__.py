"""NumPy as the judge: what a program must return, and how a result differs from that."""
