"""A fresh Python process for each page.

On Linux the libraries are imported once, in a server that is forked for each page. Elsewhere a
page imports them itself.
"""

import gc
import multiprocessing
import os
import sys
from contextlib import chdir
from multiprocessing import forkserver
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from book import Fault

START_METHOD = "forkserver" if sys.platform == "linux" else "spawn"
THREAD_LIMITS = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]


class Settings(NamedTuple):
    package: str
    data: Path  # the folder of records
    figure_formats: list[str]
    timeout: float  # seconds for one cell


def warm_up() -> None:
    """Start the server now, so that it imports its libraries while Sphinx imports its own."""
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))  # each core has a page of its own
    if START_METHOD == "forkserver":
        multiprocessing.set_forkserver_preload(["book.preload"])
        with chdir(Path(__file__).parents[1]):  # the server imports from where it starts
            forkserver.ensure_running()


def start(*arguments: Any) -> None:
    gc.freeze()  # spare the collector the libraries' objects
    from book.shell import serve  # Sphinx's own process has no use for these imports

    serve(*arguments)


class Kernel:
    """Runs the requests of ``shell.Page`` in another process, and in an empty folder."""

    def __init__(self, settings: Settings) -> None:
        context: Any = multiprocessing.get_context(START_METHOD)
        self.timeout = settings.timeout
        self.pipe, far_end = context.Pipe()
        self.folder = TemporaryDirectory(ignore_cleanup_errors=True)
        arguments = far_end, self.folder.name, settings
        self.process = context.Process(target=start, args=arguments, daemon=True)
        self.process.start()
        far_end.close()

    def ask(self, request: str, *arguments: Any) -> Any:
        """Return the answer to a request, or raise a ``Fault`` that says what went wrong."""
        try:
            self.pipe.send((request, arguments))
            if not self.pipe.poll(self.timeout):
                self.process.kill()
                raise Fault(f"ran for more than {self.timeout} seconds")
            result, error = self.pipe.recv()
        except (EOFError, ConnectionError):
            raise Fault("ended its Python process") from None
        if error is not None:
            raise Fault(error)
        return result

    def close(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()
        self.folder.cleanup()
