"""How the library tells users that their input is wrong or doubtful."""


class InputError(ValueError):
    """Bad input. The message is one line that names the cause, the place and what helps."""


class DataWarning(UserWarning):
    """Input that was used, but may not mean what its author intended."""
