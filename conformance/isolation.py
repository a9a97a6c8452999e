"""Runs jobs in other processes, so that a driver's crash or hang costs only one of them."""

import faulthandler
import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool


def _with_deadline(seconds, function, job):
    faulthandler.dump_traceback_later(seconds, exit=True)
    try:
        return function(job)
    finally:
        faulthandler.cancel_dump_traceback_later()


def isolated_map(function, jobs, processes, seconds):
    """Yields `function(job)` for each job in order, or None where its process died or timed out."""
    pools = {}

    def attempt(job):
        thread = threading.get_ident()
        if thread not in pools:
            pools[thread] = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        try:
            return pools[thread].submit(_with_deadline, seconds, function, job).result()
        except BrokenProcessPool:
            pools.pop(thread).shutdown()
            return None

    with ThreadPoolExecutor(processes) as threads:
        yield from threads.map(attempt, jobs)
    for pool in pools.values():
        pool.shutdown()
