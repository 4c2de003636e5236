"""Errors that end a command with one line and exit status 2."""


class UserError(Exception):
    """The request cannot be met, and the message tells the user why."""


class InternalError(Exception):
    """mlirfuzz itself is at fault, so nothing may be concluded about IREE."""
