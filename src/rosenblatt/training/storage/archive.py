"""The container of a model file: a NumPy .npz of arrays, one of which is JSON. No pickle."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

import msgspec
import numpy as np

from rosenblatt.core.arrays import Array, Values, is_sparse
from rosenblatt.core.errors import DataError
from rosenblatt.core.files import PathLike, atomic_write, rewindable
from rosenblatt.core.messages import plain

FORMAT, VERSION = "rosenblatt-model", 3
Shape = TypeVar("Shape")

MAX_UNPACKED = 2**32
MAX_JSON = 2**28

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError, SyntaxError),
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError),
)


class Archive:
    def __init__(self, meta: dict[str, object], arrays: dict[str, Array]) -> None:
        self.meta, self.arrays = meta, arrays

    def put(self, **arrays: Values) -> None:
        for name, X in arrays.items():
            if is_sparse(X):
                self.arrays |= {
                    f"{name}.{key}": getattr(X, key) for key in ("data", "indices", "indptr")
                }
            else:
                self.arrays[name] = np.ascontiguousarray(X)

    def read(self, shape: type[Shape]) -> Shape:
        """The part of the metadata that this structure describes, checked against it."""
        return msgspec.convert(self.meta, shape)

    def get(self, name: str, kinds: str, *shape: int | None) -> Array:
        """An array of this shape, where None is any size, and of NumPy's kind "f" or "iu"."""
        array = self.arrays[name]
        sizes = zip(array.shape, shape, strict=False)
        fits = array.ndim == len(shape) and all(wanted in (None, size) for size, wanted in sizes)
        require(fits and array.dtype.kind in kinds and array.itemsize >= 4, f"{name} is misshapen")
        require(bool(np.isfinite(array).all()), f"{name} is not finite")
        require(array.dtype.kind == "f" or array.min(initial=0) >= 0, f"{name} is negative")
        return np.ascontiguousarray(array, array.dtype.newbyteorder("="))

    def get_rows(self, name: str, width: int) -> Values:
        if name in self.arrays:
            return self.get(name, "f", None, width)
        from scipy import sparse

        indices, indptr = (self.get(f"{name}.{key}", "iu", None) for key in ("indices", "indptr"))
        X = sparse.csr_array(
            (self.get(f"{name}.data", "f", None), indices, indptr), (len(indptr) - 1, width)
        )
        X.check_format(full_check=True)
        return X

    def write(self, path: PathLike) -> None:
        text = json.dumps({"format": FORMAT, "version": VERSION, **self.meta}, allow_nan=False)
        arrays = {"meta": np.frombuffer(text.encode(), np.uint8), **self.arrays}
        if len(text) > MAX_JSON or sum(a.nbytes + 128 for a in arrays.values()) > MAX_UNPACKED:
            raise DataError(f"the model is past the limit of {MAX_UNPACKED:,} bytes for a file")
        with atomic_write(path) as stream, zipfile.ZipFile(stream, "w") as archive:
            for name, array in arrays.items():
                # With no time stamp, the same model gives the same bytes.
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)


def require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


@contextmanager
def open_archive(path: PathLike) -> Iterator[Archive]:
    """Whatever goes wrong in making sense of the file is reported as damage to it."""
    name = plain(os.fspath(path))
    with open(path, "rb") as given, ExitStack() as stack:
        if not given.peek(1).startswith(b"P"):  # A pipe of something else may never end.
            raise DataError(f"{name} is damaged, or is not a rosenblatt model")
        stream = stack.enter_context(rewindable(given))
        try:
            with zipfile.ZipFile(stream) as packed:
                unpacked = sum(member.file_size for member in packed.infolist())
                limit = min(MAX_UNPACKED, max(2**26, 20 * stream.seek(0, os.SEEK_END)))
                if unpacked > limit or packed.getinfo("meta.npy").file_size > MAX_JSON:
                    raise _Refusal(f"{name} unpacks to {unpacked:,} bytes, past the limit for it")
                meta = json.loads(_member(packed, "meta.npy").tobytes())
                require(meta["format"] == FORMAT and meta["version"] >= 1, "unknown format")
                if meta["version"] > VERSION:
                    raise _Refusal(
                        f"{name} was saved by a newer release, in format {meta['version']}; this "
                        f"release reads up to format {VERSION}, so upgrade rosenblatt"
                    )
                arrays = {x.removesuffix(".npy"): _member(packed, x) for x in packed.namelist()}
            yield Archive(meta, arrays)
        except _Refusal as refusal:
            raise DataError(str(refusal)) from None
        except _DAMAGE as error:
            cause = plain(error)[:100]
            raise DataError(f"{name} is damaged, or is not a rosenblatt model ({cause})") from None


class _Refusal(Exception):
    pass


def _member(packed: zipfile.ZipFile, name: str) -> Array:
    with packed.open(name) as member:
        while member.read(2**20):  # Reading to the end tests the checksum.
            pass
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)
