"""IREE releases and builds: finding them, asking what they can do, and compiling with them."""
