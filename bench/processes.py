"""Servers that the benchmark starts on loopback and stops again, and what they hold in memory."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from web import TIMEOUT_S, Client, Failure

Process = subprocess.Popen[bytes]


@dataclass
class Running:
    pid: int
    port: int
    start_s: float
    log: Path


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def started(command: Sequence[str | Path], environment: dict[str, str]) -> Iterator[tuple[Process, Path]]:
    """Gives the process and its log. Only `environment` is passed on, so that no stray setting changes the run."""
    with tempfile.TemporaryDirectory(prefix="plure-bench-") as folder:
        log = Path(folder) / "output.log"
        with log.open("wb") as output:
            process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        try:
            yield process, log
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


@contextmanager
def serving(
    command: Sequence[str | Path], environment: dict[str, str], port: int, ready: str | None = None
) -> Iterator[Running]:
    """It has started once it listens, and answers at the path `ready`."""
    began = time.monotonic()
    with started(command, environment) as (process, log):
        try:
            while not listening(port):
                if process.poll() is not None or time.monotonic() - began > TIMEOUT_S:
                    raise TimeoutError
                time.sleep(0.001)
            if ready:
                Client(port).get(ready)
        except OSError as cause:
            raise Failure(f"{command[0]} did not start:\n{log.read_text()[-2000:]}") from cause
        yield Running(process.pid, port, time.monotonic() - began, log)


def peak_megabytes(command: Sequence[str | Path], environment: dict[str, str]) -> float:
    """Runs it to its end. It is watched, because the peak that `wait4` reports includes this process's own."""
    peak, began = 0.0, time.monotonic()
    with started(command, environment) as (process, log):
        while process.poll() is None and time.monotonic() - began < TIMEOUT_S:
            peak = max(peak, megabytes(process.pid, "VmHWM"))
            time.sleep(0.001)
        if process.returncode != 0:
            raise Failure(f"{command[0]} failed:\n{log.read_text()[-2000:]}")
    return peak


def cpu_seconds(pid: int) -> float:
    """So far, in user and system mode together."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int, measure: str = "VmRSS") -> float:
    """Resident memory now, or with `VmHWM` at its peak. 0 for a process that has ended."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith(f"{measure}:"))
