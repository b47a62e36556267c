"""As many requests as the server will answer, from wrk, for as long as a block of code takes."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from web import Failure

CONNECTIONS = 64
LONGEST_S = 60


@dataclass
class Flood:
    port: int
    headers: dict[str, str]
    requests: list[tuple[str, str]]
    """Paths and bodies, which take turns. One with no body is a GET."""
    served: int = 0
    refused: int = 0
    seconds: float = 0

    @contextmanager
    def running(self) -> Iterator[None]:
        settings = {
            "PATH": os.environ["PATH"],
            "FLOOD_HEADERS": "\n".join(f"{name}: {value}" for name, value in self.headers.items()),
            "FLOOD_REQUESTS": "\n".join(f"{path} {body}" for path, body in self.requests),
        }
        command = ["wrk", "--threads=1", f"--connections={CONNECTIONS}", f"--duration={LONGEST_S}s"]
        command += [f"--script={Path(__file__).with_suffix('.lua')}", f"http://127.0.0.1:{self.port}"]
        began = time.monotonic()
        with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as wrk:
            try:
                yield
            finally:
                wrk.send_signal(signal.SIGINT)
                output, fault = wrk.communicate()
        if wrk.returncode or (counts := json.loads(output.splitlines()[-1]))["faulty"]:
            raise Failure(f"the flood of {self.requests[0][0]} was neither served nor told to slow down: {fault}")
        self.served += counts["served"]
        self.refused += counts["refused"]
        self.seconds += time.monotonic() - began
