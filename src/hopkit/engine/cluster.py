"""Running the runner's chunks on a Dask cluster.

Arrays go to the workers directly, and not as Dask's own data, which the scheduler may drop from a
worker or lose with it. Dask deals out the chunks, and runs those of a lost worker again.
"""

import uuid
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import hopkit
from hopkit.engine import worker
from hopkit.engine.config import time_limit
from hopkit.engine.shipping import pack, unpack
from hopkit.errors import HopkitError, import_extra

PATIENCE = 60  # seconds, for a first worker to appear
TASKS_PER_THREAD, MOST_CHUNKS_PER_TASK = 32, 20


def cluster_threads(client: Any) -> int:
    if not (threads := sum(client.nthreads().values())):
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise HopkitError(f"the cluster has had no worker for {PATIENCE} seconds") from None
    return int(threads or 1)


def on_cluster(
    client: Any,
    task: Callable[..., Any],
    bounds: list[int],
    arguments: tuple[Any, ...],
    scratch: Callable[[], tuple[Any, ...]],
    outputs: Sequence[Any],
) -> Generator[tuple[int, Any], None, None]:
    """Each chunk's number and result, in any order. The outputs are filled meanwhile."""
    distributed = import_extra("distributed")
    job = uuid.uuid4().hex
    n_threads = cluster_threads(client)
    arrays: dict[str, Any] = {}
    blank = {f"output {at}": output.array for at, output in enumerate(outputs)}
    content = pack((task, arguments, scratch, outputs, time_limit()), blank, arrays)
    opening = job, content, list(arrays), [(array.shape, array.dtype) for array in blank.values()]
    size = max(1, min((len(bounds) - 1) // (TASKS_PER_THREAD * n_threads), MOST_CHUNKS_PER_TASK))
    waiting, running = iter(range(0, len(bounds) - 1, size)), {}
    finished = distributed.as_completed(loop=client.loop)

    def submit(first: int) -> None:
        own = bounds[first : first + size + 1]
        future = client.submit(worker.run_chunks, job, own, pure=False, priority=-first)
        running[future] = first
        finished.add(future)

    try:
        _supply(client, arrays, opening)
        for first in islice(waiting, 4 * n_threads):  # no more, or their results could pile up
            submit(first)
        for future in finished:
            first, answer = running.pop(future), future.result()
            if answer is None:
                _supply(client, arrays, opening)
                submit(first)
                continue
            for later in islice(waiting, 1):
                submit(later)
            results, pieces = unpack(answer, arrays)
            for output, piece in zip(outputs, pieces, strict=True):
                output.array[output.where(bounds[first], bounds[first + len(results)])] = piece
            yield from enumerate(results, first)
    except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
        raise HopkitError(f"the cluster could not finish the job: {error}") from error
    finally:
        with suppress(Exception):  # the scheduler may be gone
            client.cancel(list(running))
            client.run(worker.close_job, job, on_error="ignore")


def _supply(client: Any, arrays: dict[str, Any], opening: tuple[Any, ...]) -> None:
    """Give each worker what it lacks for a job. One that dies meanwhile is passed over."""

    def version() -> str:  # it travels as code, so it runs where hopkit is missing too
        try:
            return str(__import__("hopkit").__version__)
        except (ImportError, AttributeError):
            return "none"

    def ask(function: Callable[..., Any], *arguments: Any, workers: Any) -> dict[str, Any]:
        answers = client.run(function, *arguments, workers=workers, on_error="return")
        for answer in answers.values():
            if isinstance(answer, Exception) and not isinstance(answer, OSError):
                raise answer
        return {address: x for address, x in answers.items() if not isinstance(x, OSError)}

    versions = ask(version, workers=None)
    for address, theirs in versions.items():
        if theirs != hopkit.__version__:
            raise HopkitError(
                f"the worker {address} has hopkit version {theirs} and this is "
                f"{hopkit.__version__}; install the same on all"
            )
    lacks = ask(worker.lacking, list(arrays), workers=list(versions))
    for name, array in arrays.items():
        if needy := [address for address, names in lacks.items() if name in names]:
            ask(worker.hold, name, array, array.flags.writeable, workers=needy)
    ask(worker.open_job, *opening, workers=list(lacks))
