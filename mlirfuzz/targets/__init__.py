"""What modules are compiled for and run on: one small module a target, and the runners."""
