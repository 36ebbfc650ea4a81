"""From a path to bytes, and from bytes to text."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import chardet

from rosenblatt.core.errors import DataError
from rosenblatt.core.files import rewindable
from rosenblatt.io.batches import BATCH_BYTES

MAX_LINE = 2**25
LONG_LINE, FEW_LINES = 2**14, 32
SAMPLE_BYTES = 2**22
_PACKINGS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh[1-9]1AY": bz2, b"\xfd7zXZ": lzma}


@contextmanager
def open_bytes(path: str, file: str) -> Iterator[BinaryIO]:
    """The unpacked bytes of a file, a pipe or "-", in a stream that can be rewound."""
    with ExitStack() as stack:
        stream = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        stream = stack.enter_context(rewindable(stream, is_stdin=path == "-"))
        for magic, packing in _PACKINGS.items():
            if re.match(magic, peek(stream, 8)):
                stream = stack.enter_context(packing.open(stream))
                break
        try:
            yield stream
        except (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError) as error:
            raise DataError(f"{file} is damaged or cut short: {error}") from None


def peek(stream: BinaryIO, size: int) -> bytes:
    stream.seek(0)
    head = stream.read(size)
    stream.seek(0)
    return head


@contextmanager
def decoding(file: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise DataError(
            f"{file} cannot be read as text ({error}); if it is text, give --encoding"
        ) from None


def open_text(stream: BinaryIO, encoding: str | None) -> TextIO:
    encoding = encoding or chardet.detect(
        peek(stream, SAMPLE_BYTES),
        max_bytes=SAMPLE_BYTES,
        compat_names=False,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["utf-7", "hz"],
    ).get("encoding")
    unicode = (encoding or "ascii").lower() in ("ascii", "utf-8", "utf8")
    return io.TextIOWrapper(stream, "utf-8-sig" if unicode else encoding)


def chunks(
    stream: TextIO, file: str, quote: str | None = None, size: int | None = None
) -> Iterator[str]:
    """Stretches of whole lines, which end neither inside a quoted cell nor with a blank line."""
    size = size or BATCH_BYTES
    while text := stream.read(size):
        if len(text) > LONG_LINE and text.count("\n", 0, 2**20) < FEW_LINES:
            # Each column of a batch has a cost of its own, so a wide table needs larger ones.
            enough = FEW_LINES * len(text) // max(1, text.count("\n"))
            text += stream.read(max(0, min(enough, MAX_LINE) - len(text)))
        lines, last, length = [], text[text.rfind("\n", 0, -1) + 1 :], 0
        is_open = bool(quote and quote in text and text.count(quote) % 2)
        while not last.endswith("\n") or (length < size and (is_open or last.isspace())):
            if not (last := stream.readline(MAX_LINE)):
                break
            if len(last) == MAX_LINE:
                raise DataError(f"{file} has a line past the limit of {MAX_LINE:,} characters")
            lines.append(last)
            length += len(last)
            is_open ^= bool(quote and last.count(quote) % 2)
        text += "".join(lines)  # Python extends it where it lies.
        yield text
