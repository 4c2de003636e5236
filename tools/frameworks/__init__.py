"""Running the text of a front end in the framework that defines its ops."""
