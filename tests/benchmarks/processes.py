"""Measures the memory of a process and its children."""

import subprocess
import time
from contextlib import suppress

import psutil


def megabytes_over_time(command, **options):
    """Run a command. Returns moments, each with the sum of the resident sizes: shared pages count in each process."""
    child, sizes = psutil.Popen([str(word) for word in command], **options), []
    while child.poll() is None:
        with suppress(psutil.Error):
            family = [child, *child.children(recursive=True)]
            sizes.append((time.time(), sum(each.memory_info().rss for each in family) / 1e6))
        time.sleep(0.05)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return sizes
