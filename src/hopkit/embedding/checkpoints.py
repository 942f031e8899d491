"""Saving the state of a long training now and then, so that it can go on after a crash."""

import hashlib
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hopkit.arrays import Array
from hopkit.engine.progress import notify
from hopkit.errors import HopkitError, check_positive
from hopkit.store.atomic import PathLike
from hopkit.store.container import read_container, write_container


class Saving(NamedTuple):
    path: PathLike
    seconds: float


class Checkpoint:
    """`state` is all that training changes, and `inputs` all that decides its result."""

    def __init__(self, saving: Saving | None, inputs: list[Any], state: dict[str, Array]) -> None:
        self._saving, self._inputs, self._state = saving, inputs, state
        self._due = time.monotonic() + (
            check_positive("checkpoint_every", saving.seconds) if saving else np.inf
        )

    def resume(self) -> int:
        """Restore the state, and return how many walks it has seen."""
        if self._saving is None:
            return 0
        if not (path := Path(self._saving.path).expanduser()).exists():
            if not path.parent.is_dir():
                raise HopkitError(f"cannot write {path}: there is no folder {path.parent}")
            return 0
        facts, stored = read_container(path, "checkpoint")
        if facts["job"] != self._digest():
            raise HopkitError(
                f"{path} is the checkpoint of another graph or other options; delete it or name "
                "another"
            )
        for name, array in self._state.items():
            array[:] = stored[name]
        notify(f"Resuming from {path}.")
        return int(facts["n_walks"])

    def note(self, n_walks: int) -> None:
        if self._saving and time.monotonic() >= self._due:
            facts = {"job": self._digest(), "n_walks": n_walks}
            write_container(self._saving.path, "checkpoint", facts, self._state)
            self._due = time.monotonic() + self._saving.seconds

    def _digest(self) -> str:
        digest = hashlib.sha256()
        for part in self._inputs:
            digest.update(
                np.ascontiguousarray(part).data
                if isinstance(part, np.ndarray)
                else repr(part).encode()
            )
        return digest.hexdigest()
