"""Failures that the user can act on. Anything else that escapes is a bug."""


class ReviewError(Exception):
    """An expected failure: what went wrong, and what to do about it."""

    status = "ERROR"

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(f"{cause} {fix}")
        self.cause = cause
        self.fix = fix


class NoSession(ReviewError):
    status = "NO_SESSION"


def explain(error: BaseException) -> ReviewError:
    """Give an interrupt or an operating system error the shape of an expected failure."""
    if isinstance(error, ReviewError):
        return error
    if isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        return ReviewError(
            f"A file could not be read or written: {error.strerror or error}{where}.",
            "Make sure that the disk has free space and that the path is writable, then run the same command again.",
        )
    return ReviewError("The command was interrupted.", "Run the same command again.")
