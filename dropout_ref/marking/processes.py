"""Run each submission in a process and a folder of its own, within limits. This is no sandbox.

The limit is on processor time, and on time spent waiting for nothing. The clock on the wall would
fail a right layer whenever the machine is busy.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Generator, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

import psutil

from dropout_ref.marking import _janitor
from dropout_ref.marking.submissions import Submission

__all__: list[str] = []

WORKER = Path(__file__).with_name("_worker.py")
COPY = "submission.py"
POLL, TICK = 0.02, 0.25  # seconds between looks at a process's result, and at what it has used
MAX_MEMORY = 2 * 2**30
AT_ONCE = min(os.cpu_count() or 1, 8) + 2  # the spare ones make up for layers that sleep
ONE_THREAD = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"
TIMED_OUT = (
    "The code did not finish in time. Look for a loop that never ends, and put any tests of your "
    'own under if __name__ == "__main__".'
)


class Result(NamedTuple):
    """``problem`` is empty if the auditor reached a verdict."""

    correct: bool
    message: str
    mistakes: list[str]
    problem: str


def run_all(
    number: str, submissions: Iterable[Submission], limit: float
) -> Generator[tuple[Submission, Result]]:
    """Yield each result as it comes. Closing the generator ends every process."""
    waiting, running = list(submissions)[::-1], list[Run]()
    scratch = Path(mkdtemp(prefix="dropout-ref-")).resolve()
    command = [sys.executable, "-P", _janitor.__file__, str(scratch)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, encoding="ascii", start_new_session=True
    ) as janitor:
        try:
            while waiting or running:
                while waiting and len(running) < AT_ONCE:
                    running.append(Run(waiting.pop(), scratch, limit))
                    print(running[-1].start(number), file=janitor.stdin, flush=True)
                time.sleep(POLL)
                for run in running.copy():
                    if result := run.result():
                        run.close()
                        running.remove(run)
                        yield run.submission, result
        finally:
            for run in running:
                run.close()


class Run:
    """One submission's process, and any that it starts."""

    def __init__(self, submission: Submission, scratch: Path, limit: float) -> None:
        self.submission, self._limit = submission, limit
        self._folder = Path(mkdtemp(dir=scratch))
        self._process: psutil.Popen | None = None
        self._used: dict[psutil.Process, float] = {}  # the processor time of each
        self._waited = 0.0
        self._last_tick = time.monotonic()

    def start(self, number: str) -> int:
        """Start its process, and return the id.

        Under another name, a file called ``random.py`` hides no module. Nor does a helper, since
        the working folder is the last place that an import tries.
        """
        file, work = self._folder / "code" / COPY, self._folder / "work"
        file.parent.mkdir()
        work.mkdir()
        shutil.copyfile(self.submission.path, file)
        for helper in self.submission.helpers:
            shutil.copyfile(helper, work / helper.name)
        package = [str(WORKER.parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
        environment = {
            **os.environ,
            **dict.fromkeys(ONE_THREAD, "1"),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(work)),
            "MPLBACKEND": "Agg",  # so that plt.show() waits for nobody
            "MALLOC_TOP_PAD_": str(2**26),  # on Linux, keeping freed memory saves a tenth
            "PYTHONPATH": os.pathsep.join(package),
        }
        arguments = WORKER, number, file, self._folder, self._limit
        self._process = psutil.Popen(
            [sys.executable, "-P", *map(str, arguments)],
            cwd=work,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        return int(self._process.pid)

    def result(self) -> Result | None:
        """The result, once there is one."""
        assert self._process
        code = self._process.poll()
        with suppress(OSError, ValueError):  # not there yet
            result = Result(*json.loads((self._folder / "result").read_bytes()))
            return result._replace(message=result.message.replace(COPY, self.submission.path.name))
        if code is not None and self._deadline() is None:
            raise ChildProcessError(
                f"{sys.executable} ended with code {code} before it had read a student's file, so "
                "nothing is marked. See whether `dropout-ref check` works on one of them."
            )
        if code is not None:
            return _stopped("crashed", f"The code crashed or exited, with code {code}.")
        if time.monotonic() - self._last_tick < TICK:
            return None
        self._last_tick = time.monotonic()
        worked, is_queueing, memory = self._measure()
        if (deadline := self._deadline()) is not None:
            self._waited += TICK * (not worked and not is_queueing)
            if sum(self._used.values()) > deadline or self._waited > self._limit:
                return _stopped("timed out", TIMED_OUT)
        if memory > MAX_MEMORY:
            return _stopped("out of memory", f"The code used over {MAX_MEMORY // 2**30} GB.")
        return None

    def close(self) -> None:
        """End its processes, and remove its folder."""
        if self._process:
            _janitor.end(self._process, self._used)
            self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _deadline(self) -> float | None:
        """There is none until the worker is ready for the student's file."""
        try:
            return float((self._folder / "deadline").read_bytes())
        except (OSError, ValueError):
            return None

    def _measure(self) -> tuple[float, bool, int]:
        """The processor time since the last call, whether a core is wanted, and the memory."""
        worked, is_queueing, memory = 0.0, False, 0
        for process in _janitor.family(self._process, self._used):
            with suppress(psutil.Error):
                used = sum(process.cpu_times()[:2])
                worked += used - self._used.get(process, 0)
                self._used[process] = used
                memory += process.memory_info().rss
                # Other systems call even a sleeping process "running".
                is_queueing |= psutil.LINUX and process.status() == psutil.STATUS_RUNNING
        return worked, is_queueing, memory


def _stopped(problem: str, message: str) -> Result:
    return Result(False, message, [f"The code was not audited: {problem}"], problem)
