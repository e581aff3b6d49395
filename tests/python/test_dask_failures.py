"""A worker that dies costs only time."""

import subprocess
import sys

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import reference
import ssjoin_cl
import ssjoin_cl.dask
from on_dask import gathered, spread

NAMES = reference.names(300)


@pytest.fixture
def client(tmp_path):
    """Its workers have no nanny, whose restart would race with the cluster's end."""
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(
            n_workers=0, **local, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}
        ) as cluster,
        Client(cluster) as connected,
    ):
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
        workers = [subprocess.Popen([*command, "--local-directory", tmp_path]) for _ in range(2)]
        try:
            connected.wait_for_workers(2, timeout=120)
            yield connected
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.mark.parametrize(
    "function, threshold, fatal",
    [("join", 0.2, "join_between"), ("join", 0.8, "connect"), ("clusters", 0.8, "link_records")],
)
def test_a_worker_killed_on_the_way(client, watch, function, threshold, fatal):
    expected = getattr(ssjoin_cl, function)(NAMES, threshold=threshold)
    seen = watch(fatal)
    found = getattr(ssjoin_cl.dask, function)(spread(pd.Series(NAMES), 5), threshold=threshold)
    assert gathered(found).to_pydict() == expected.to_pydict()
    assert seen.finished[fatal][0] not in client.scheduler_info()["workers"]
