"""Failures that the user can act on. Anything else that escapes is a bug."""

import errno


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
        is_disk = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG)
        fix = (
            "Make sure that the disk has free space and is writable"
            if is_disk
            else "Correct that path or its permissions"
        )
        return ReviewError(
            f"A file could not be read or written: {error.strerror or error}{where}.",
            f"{fix}, then run the same command again.",
        )
    return ReviewError("The command was interrupted.", "Run the same command again.")
