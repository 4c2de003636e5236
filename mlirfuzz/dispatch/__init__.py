"""A model's dispatches: finding them, tracing them, and making each a program of its own."""
