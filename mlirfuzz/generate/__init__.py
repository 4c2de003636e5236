"""Random programs and their inputs, all drawn from a `random.Random`."""
