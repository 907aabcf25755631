import psutil

from factorscreen.server.jobs import pool
from factorscreen.server.settings import Settings
from tests.acceptance.support import is_gone


def no_handlers(settings, database):
    return {}


def test_an_unused_pool_ends_its_processes_and_starts_anew(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0)
    monkeypatch.setenv("PYTHONSAFEPATH", "1")  # the pool sets it
    children = pool.Pool(Settings(data_dir=tmp_path), f"{__name__}:no_handlers", [])
    for _ in range(2):
        child = children.take()
        pids = child.process.pid, psutil.Process(child.process.pid).ppid()
        children.end_unused()
        assert not any(map(is_gone, pids))
        children.give_back(child)
        children.end_unused()
        assert all(map(is_gone, pids))
