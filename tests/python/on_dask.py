"""Data to the cluster and back, and what happens there."""

import os
import signal

import dask.dataframe as dd
import pyarrow as pa
from distributed import SchedulerPlugin
from distributed.utils import key_split


def spread(data, partitions=4):
    return dd.from_pandas(data, npartitions=partitions)


def gathered(frame):
    result = frame.compute()
    assert dict(result.dtypes) == dict(frame.dtypes)
    return pa.Table.from_pandas(result, preserve_index=False)


class Watch(SchedulerPlugin):
    """Notes the tasks that finish, and kills the worker that finishes the first of some kind."""

    name = "watch"

    def __init__(self, fatal=None, pids=None):
        self.fatal, self.pids = fatal, pids
        self.finished = {}

    def transition(self, key, start, finish, *args, **details):
        if (start, finish) == ("processing", "memory"):
            self.finished.setdefault(key_split(key), []).append(details["worker"])
            if key_split(key) == self.fatal:
                self.fatal = None
                os.kill(self.pids[details["worker"]], signal.SIGKILL)
