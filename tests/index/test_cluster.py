import os
import signal

import pytest

import muntin

distributed = pytest.importorskip("distributed")


def test_a_cluster_that_loses_a_worker_gives_the_same_windows(postgresql, tmp_path, demo_photos, demo_library):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, muntin.Library(tmp_path / "library", postgresql) as library:
        victims = [cluster.workers[0].pid]

        def progress(report):
            if report.indexed and victims:
                os.kill(victims.pop(), signal.SIGTERM)

        report = library.index(demo_photos, cluster=cluster.scheduler_address, progress=progress)
        assert (report.indexed, victims) == (8, [])
        assert list(library.windows()) == list(demo_library.windows())
