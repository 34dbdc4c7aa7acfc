import os
import time

from harken.editing import edits
from harken.model import store
from harken.service import workers
from harken.service.jobs import Job
from support.daemons import ON


def test_one_that_stood_by_does_the_job_and_an_idle_one_is_dismissed(model, monkeypatch):
    pool = workers.Workers()
    pool.stand_by()
    first = pool._process
    pool.dismiss_if_idle()
    time.sleep(3)  # into its rehearsal, or past it
    assert pool.work(Job(os.fsencode(model), edits.Configure(ON, 0.7))).outcome.change
    assert (first.returncode, store.read(model).catalogue.entry(ON).sensitivity) == (0, 0.7)
    monkeypatch.setattr(workers, "_STAND_BY_SECONDS", 0)
    pool.stand_by()
    second = pool._process
    pool.dismiss_if_idle()
    assert second.returncode is not None
