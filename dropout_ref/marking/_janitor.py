"""Clear up when the marker ends, even if it is killed: ``python _janitor.py FOLDER``.

The marker sends the id of each process that it starts, and the input ends when the marker does.
"""

import os
import shutil
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress

import psutil

__all__: list[str] = []


def end(process: psutil.Process, known: Iterable[psutil.Process] = ()) -> None:
    """Kill a process, those that it has started, and any others that are ``known`` to be its."""
    members = family(process, known)
    if sys.platform != "win32":
        with suppress(OSError):  # the group also holds those whose parent has gone
            os.killpg(process.pid, signal.SIGKILL)
    for member in members:
        with suppress(psutil.Error):
            member.kill()
    if sys.platform == "win32":  # where a folder in use cannot be removed
        psutil.wait_procs(members, timeout=1)


def family(process: psutil.Process, known: Iterable[psutil.Process]) -> set[psutil.Process]:
    members = {process, *known}
    with suppress(psutil.Error):
        members.update(process.children(recursive=True))
    return members


def main(folder: str) -> None:
    processes = []
    for line in sys.stdin:
        with suppress(psutil.Error):  # it has ended already
            processes.append(psutil.Process(int(line)))
    for process in processes:
        if process.is_running():  # false too if its id now belongs to another
            end(process)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
