"""Timing a whole Python process."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil


def measure(*arguments, status=0):
    """Seconds on the clock, seconds of CPU and peak megabytes, sampled every 10 ms."""
    with tempfile.TemporaryFile() as messages:
        start, cpu, peak = time.perf_counter(), 0, 0
        command = [sys.executable, *map(str, arguments)]
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=messages)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                cpu, peak = sum(process.cpu_times()[:2]), max(peak, process.memory_info().rss)
            time.sleep(0.01)
        seconds = time.perf_counter() - start
        if process.returncode != status:
            messages.seek(0)
            sys.exit(messages.read().decode())
    return seconds, cpu, peak / 1e6
