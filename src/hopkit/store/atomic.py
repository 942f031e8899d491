"""Writing a file so that a failure leaves the earlier one untouched."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from hopkit.errors import HopkitError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Tell any failure of the system, such as a full disk, as one to write this file."""
    try:
        yield
    except OSError as error:
        raise HopkitError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` only if the block ends well."""
    given = Path(path).expanduser()
    target = given.resolve()
    draft = target.with_name(f".hopkit-{uuid.uuid4().hex}.part")
    with writing(path):
        if given.exists() and not given.is_file():  # a pipe or device cannot be replaced
            with given.open("wb") as file:
                yield file
            return
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
