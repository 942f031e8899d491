"""What the user sees while waiting."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from hopkit.engine.config import shows_progress

QUIET_SECONDS = 0.3  # quicker jobs show no bar


def notify(message: str) -> None:
    if shows_progress():
        print(message, file=sys.stderr, flush=True)


@contextmanager
def progress_bar(label: str | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the share of the work done. No label means no bar."""
    if label is None or not shows_progress():
        yield lambda share: None
        return
    started = time.monotonic()
    with ExitStack() as stack:

        @cache
        def opened() -> Callable[[float], None]:
            from rich.console import Console
            from rich.progress import Progress

            console = Console(stderr=True)
            bar = Progress(
                console=console,
                transient=True,
                redirect_stdout=False,
                disable=not console.is_terminal,
            )
            task = stack.enter_context(bar).add_task(label, total=1.0)
            return lambda share: bar.update(task, completed=share)

        def report(share: float) -> None:
            if time.monotonic() - started > QUIET_SECONDS:
                opened()(share)

        yield report
