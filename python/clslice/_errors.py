"""The exceptions. They name the package as their module, which is how a traceback then shows them."""


class Error(Exception):
    """The base of clslice's exceptions. `code` is OpenCL's error code, a status of clslice.h, or 0."""

    __module__ = "clslice"

    def __init__(self, message: str, code: int = 0) -> None:
        super().__init__(message)
        self.code = code


class BadInput(Error, ValueError):
    """An option or another value is wrong."""

    __module__ = "clslice"


class ArgumentError(Error, TypeError):
    """An argument is not of the kind that its kernel declares."""

    __module__ = "clslice"


class TooLate(Error):
    """The call had to come before the program's use of OpenCL."""

    __module__ = "clslice"


class Cancelled(Error):
    """A job that was waited for ended before all of it had run."""

    __module__ = "clslice"
