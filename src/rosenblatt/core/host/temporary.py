"""Temporary files, which have no name and so are never left behind."""

import errno
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import BinaryIO, cast

IN_MEMORY = 2**24


@contextmanager
def writing_to(place: str) -> Iterator[None]:
    """Name the place if it fills up, which the system's own error does not."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) and error.filename is None:
            error.filename = place
        raise


def writing_to_temporary_folder() -> AbstractContextManager[None]:
    return writing_to("the temporary folder, which TMPDIR sets")


@contextmanager
def temporary_file() -> Iterator[BinaryIO]:
    with writing_to_temporary_folder(), tempfile.SpooledTemporaryFile(IN_MEMORY) as stream:
        yield cast(BinaryIO, stream)


@contextmanager
def rewindable(stream: BinaryIO, is_stdin: bool = False) -> Iterator[BinaryIO]:
    """The stream itself if it is a whole file, and otherwise a copy of what is left of it."""
    if stream.seekable() and not is_stdin:
        yield stream
        return
    with temporary_file() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy
