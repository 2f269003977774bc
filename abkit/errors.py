"""The error that the commands show as one line."""


class UserError(Exception):
    """Something the user can fix. The message names the cause, and what to do."""
