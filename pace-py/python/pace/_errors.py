"""The exceptions, one for each kind of error."""

__all__ = ["InvalidError", "NotFoundError", "PaceError", "RefusedError", "StorageError", "UsageError"]


class PaceError(Exception):
    """Why something could not be done, and the step that gets past it."""

    kind = ""
    """The error's kind, as JSON spells it."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.message = message
        """The cause, in one sentence."""
        self.hint = hint
        """What to do next, usually with a command."""

    def __str__(self) -> str:
        return f"{self.message}\nhint: {self.hint}"


class RefusedError(PaceError):
    """The request made sense and the answer is no: an open task, a missing approval."""

    kind = "refused"


class UsageError(PaceError, ValueError):
    """The request itself is wrong."""

    kind = "usage"


class NotFoundError(PaceError, LookupError):
    """A directory, plan or id names nothing."""

    kind = "not_found"


class InvalidError(PaceError, ValueError):
    """A file or payload cannot be understood, or is past a limit."""

    kind = "invalid"


class StorageError(PaceError):
    """The operating system said no."""

    kind = "io"


def of_kind(kind: str, message: str, hint: str) -> PaceError:
    """The exception that the native module raises for an error."""
    return next(error for error in PaceError.__subclasses__() if error.kind == kind)(message, hint)
