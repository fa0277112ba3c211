"""The one exception that is shown to users without a traceback."""


class UserError(ValueError):
    """A mistake in a setting, a table or a stored file. The message says how to mend it."""
