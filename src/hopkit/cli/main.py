"""The hopkit command: its list of subcommands, and how it ends."""

import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError

from hopkit.cli.apply import apply
from hopkit.cli.communities import communities, motifs
from hopkit.cli.convert import convert
from hopkit.cli.embed import embed, walks
from hopkit.cli.features import features, measures, orbits
from hopkit.cli.generate import generate
from hopkit.cli.graph_sets import kernel, predict_graphs
from hopkit.cli.info import info
from hopkit.cli.options import ARGUMENTS
from hopkit.cli.predict_edges import predict_edges
from hopkit.cli.predict_links import predict_links, recommend
from hopkit.cli.predict_nodes import predict_nodes
from hopkit.cli.report import report
from hopkit.cli.similar import similar
from hopkit.cli.warmup import warmup
from hopkit.errors import HopkitError

app = App(
    name="hopkit",
    help="Machine learning on graphs: from a file of edges to features, vectors and predictions.",
    help_format="plaintext",
    result_action="return_value",
)
COMMANDS: list[Callable[..., None]] = [
    predict_nodes,
    predict_links,
    recommend,
    predict_edges,
    predict_graphs,
    apply,
    report,
    embed,
    walks,
    features,
    similar,
    communities,
    motifs,
    kernel,
    generate,
    convert,
    measures,
    orbits,
    info,
    warmup,
]
for order, command in enumerate(COMMANDS):
    app.command(command, sort_key=order)


def run_command(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit status."""
    ARGUMENTS.set(list(arguments))
    try:
        app(list(arguments), print_error=False, exit_on_error=False)
    except (HopkitError, CycloptsError) as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("out of memory")
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return 130
    return 0


def _fail(message: str) -> int:
    print("hopkit: error:", " ".join(message.splitlines()), file=sys.stderr)
    return 2


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names may not fit the locale
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # removes drafts
    # Collecting while the libraries load, and again at exit, would take a fifth of a small job.
    gc.set_threshold(200_000)
    status = run_command(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
