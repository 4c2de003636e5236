"""Finding the first dispatch of a model that is wrong on the inputs that it received."""
