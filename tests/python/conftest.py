import os
import subprocess
import sys
import textwrap

import pytest


@pytest.fixture
def run_python(tmp_path):
    """Runs a program in a process of its own. A hang or a crash fails the test."""

    def run(program, **environment):
        script = tmp_path / "program.py"
        script.write_text(textwrap.dedent(program))
        done = subprocess.run(
            [sys.executable, script],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=240,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return run


@pytest.fixture
def no_drivers(tmp_path):
    """An environment in which the ICD loader finds no driver."""
    folder = tmp_path / "vendors"
    folder.mkdir()
    return {"OCL_ICD_VENDORS": str(folder), "OCL_ICD_FILENAMES": ""}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Of a cluster of two worker processes."""
    from distributed import Client, LocalCluster

    import ssjoin_cl

    ssjoin_cl.join(["oak", "Oak"])  # fills the kernel cache once, not once for each worker
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            worker_dashboard_address="127.0.0.1:0",
            local_directory=tmp_path_factory.mktemp("dask"),
        ) as cluster,
        Client(cluster) as connected,
    ):
        yield connected


@pytest.fixture
def watch(client):
    from on_dask import Watch

    def start(fatal=None):
        plugin = Watch(fatal, client.run(os.getpid))
        client.cluster.scheduler.add_plugin(plugin)
        return plugin

    yield start
    client.cluster.scheduler.remove_plugin(Watch.name)
