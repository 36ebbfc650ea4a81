"""Write a file whole or not at all, and never over something that the user needs."""

import errno
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import PathLike, files_in, is_hidden, is_path
from rosenblatt.core.host.temporary import temporary_file, writing_to
from rosenblatt.core.messages import plain, warn
from rosenblatt.core.progress import clear_of_progress

STDIN, STDOUT, STDERR = range(3)


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file whose content goes to `path` only once the block has ended well."""
    old, descriptor = _status(path), _descriptor(path)
    if descriptor is None and (old is None or stat.S_ISREG(old.st_mode)):
        with _replacing(path) as draft:
            yield draft
        return
    with temporary_file() as draft:  # A stream cannot be replaced, and what it holds must stay.
        yield draft
        draft.seek(0)
        for printed in filter(None, [sys.stdout, sys.stderr]):
            printed.flush()
        target = path if descriptor is None else os.dup(descriptor)
        with clear_of_progress(), writing_to(os.fspath(path)), open(target, "wb") as stream:
            shutil.copyfileobj(draft, stream)


def write_text(path: PathLike, text: str) -> None:
    with atomic_write(path) as stream:
        stream.write(text.encode())


def require_unread(output: PathLike, *sources: object) -> None:
    """Refuse an output that is one of the sources or a file of their data, under any name."""
    written = _status(STDOUT if output == "-" else output)
    if written is None or not stat.S_ISREG(written.st_mode):
        return
    for source in filter(is_path, sources):
        for file in files_in(Path(source)) if os.path.isdir(source) else [source]:
            if is_same(written, STDIN if file == "-" else file):
                name = "standard output" if output == "-" else plain(output)
                read = "standard input" if file == "-" else plain(file)
                raise DataError(f"cannot write to {name}, since it is being read as {read}")


def warn_if_among_data(output: PathLike, *sources: object) -> None:
    target = Path(os.path.realpath(output))
    for folder in (Path(os.path.realpath(x)) for x in sources if is_path(x) and os.path.isdir(x)):
        if target.is_relative_to(folder) and not is_hidden(target.relative_to(folder)):
            warn(
                f"{plain(output)} is in a folder of data, and will be read as data next time; "
                "put it elsewhere, or begin its name with _."
            )


def is_stream(path: PathLike) -> bool:
    """Whether writing to it replaces nothing."""
    return Path(path).is_char_device() or _descriptor(path) is not None


@contextmanager
def _replacing(path: PathLike) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with writing_to(os.fspath(path)), open(draft, "xb") as stream:
            if target.exists():  # Before any content, which may be private.
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def _descriptor(path: PathLike) -> int | None:
    """The open stream of this process that the path leads to, as /dev/stdout leads to 1."""
    if (found := _status(path)) is None:
        return None
    link, streams = Path(path), os.path.realpath("/dev/fd")
    while os.path.realpath(link.parent) != streams:
        if not link.is_symlink():
            return next((k for k in (STDOUT, STDERR) if is_same(found, k)), None)
        link = link.parent / link.readlink()
    return int(link.name)


def _status(file: PathLike | int) -> os.stat_result | None:
    """None if there is no such file. Any other fault, such as a loop of links, is an error."""
    try:
        return os.stat(file)
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.EBADF):
            return None
        raise


def is_same(status: os.stat_result, file: PathLike | int) -> bool:
    return (other := _status(file)) is not None and os.path.samestat(status, other)
