"""A worker: takes jobs from the DBOS queue, recovers dead workers' jobs, and sends notices."""

import multiprocessing.util
import os
import shutil
import signal
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import NoReturn

from dbos import DBOS, DBOSPortableJSONSerializer
from sqlalchemy import delete

from factorscreen.errors import Unavailable
from factorscreen.server import ended_jobs, retention
from factorscreen.server.jobs import heartbeat
from factorscreen.server.jobs.heartbeat import Heartbeat
from factorscreen.server.jobs.pool import STOP_SIGNALS, Pool
from factorscreen.server.jobs.queue import APPLICATION, APPLICATION_VERSION, QUEUE, WORKFLOW
from factorscreen.server.jobs.supervisor import Stopping, Supervisor
from factorscreen.server.logs import log, log_error
from factorscreen.server.notices import collection, courier, drift_watch
from factorscreen.server.settings import Settings
from factorscreen.server.store import documents, erasures, jobs, slices, tables
from factorscreen.server.store.database import Database, as_refusals

POLL_SECONDS = 0.04
SWEEP_SECONDS = 60
STOP_SECONDS = 8
# The supervisor counts crashes. This counts orderly restarts too, so it is only a backstop.
MAX_RECOVERIES = 20


def work(
    settings: Settings, database: Database, make_handlers: str, preload: Sequence[str] = ()
) -> NoReturn:
    """Run until SIGTERM or SIGINT. Children start with the modules in `preload` imported.

    `make_handlers` is `module:function`, so that only the children import the numerical code. The
    function takes the settings and the database, and returns a `Handler` for each kind of job.
    """
    supervisor = Supervisor(settings, database, Pool(settings, make_handlers, preload))
    signals: list[int] = []  # not an Event: a signal handler must take no lock
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: signals.append(number))
    heart = Heartbeat(database, settings.heartbeat_file)
    # In a thread, so that a signal is heeded while the start waits for the database.
    starting = ThreadPoolExecutor(1).submit(_start, settings, database, heart, supervisor)
    with database.checkpointing():
        while not signals:
            time.sleep(POLL_SECONDS)
            if starting.done():
                starting.result()  # raises if the start failed
        supervisor.stopping.set()
    # If the database is out of reach, the jobs are recovered as after a crash.
    _in_thread(lambda: _hand_back(supervisor, heart, starting)).join(STOP_SECONDS)
    log("worker_stopped", worker=heart.worker)
    shutil.rmtree(multiprocessing.util.get_temp_dir(), ignore_errors=True)
    os._exit(0)  # the threads of the jobs handed back never return


def _start(
    settings: Settings, database: Database, heart: Heartbeat, supervisor: Supervisor
) -> threading.Thread:
    """Returns the thread of the heartbeat."""
    supervisor.retrying(heart.beat)  # before taking a job, or no one would notice our death
    # A thread each: DBOS's calls block through an outage, and a sweep may take long.
    beating = _repeat(heart.beat, heartbeat.SECONDS, supervisor.stopping)
    supervisor.retrying(lambda: _launch(database, heart.worker, supervisor))
    supervisor.retrying(lambda: _open_queue(settings))
    _repeat(lambda: _rescue_jobs(database, heart), heartbeat.SECONDS, supervisor.stopping)
    _repeat(lambda: _sweep(database), SWEEP_SECONDS, supervisor.stopping)
    _repeat(lambda: _collect(settings, database), retention.SWEEP_SECONDS, supervisor.stopping)
    _repeat(supervisor.pool.end_unused, SWEEP_SECONDS, supervisor.stopping)
    _start_notices(database, supervisor.stopping)
    log("worker_started", worker=heart.worker)
    return beating


def _launch(database: Database, id: str, supervisor: Supervisor) -> None:
    postgres = database.postgres
    DBOS(
        config={
            "name": APPLICATION,
            "application_version": APPLICATION_VERSION,
            "executor_id": id,
            "system_database_url": database.url.render_as_string(hide_password=False),
            # After each failure DBOS pauses twice as long, up to 90 s. This way it meets only one.
            "system_database_engine": postgres.patient_engine() if postgres else None,
            # Jobs send no messages, and the watchdog would take a silent listener for lost.
            "use_listen_notify": False,
            "serializer": DBOSPortableJSONSerializer(),
            "run_migrations": False,
            "log_level": "WARNING",
        }
    )

    @DBOS.step()
    def see_through(job_id: str) -> bool:  # DBOS has stored this name with each job's steps
        return supervisor.supervise(job_id)

    @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=MAX_RECOVERIES)
    def job(job_id: str) -> None:
        # A worker that was wrongly taken for dead may race its replacement. After each step DBOS
        # stops the one that no longer owns the job, and the owner goes on until the job has ended.
        while not see_through(job_id):
            pass

    try:
        with as_refusals():
            DBOS.launch()
    except Unavailable:
        DBOS.destroy(destroy_registry=True)  # so that it can be launched again
        raise


@as_refusals()
def _open_queue(settings: Settings) -> None:
    DBOS.register_queue(
        QUEUE, worker_concurrency=settings.jobs_per_worker, polling_interval_sec=POLL_SECONDS
    )


def _start_notices(database: Database, stopping: threading.Event) -> None:
    _repeat(courier.Courier(database, stopping).dispatch, courier.POLL_SECONDS, stopping)
    _repeat(drift_watch.DriftWatch(database).look, drift_watch.SECONDS, stopping)
    _repeat(lambda: collection.collect(database), collection.SECONDS, stopping)


def _in_thread(act: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=act, daemon=True)
    thread.start()
    return thread


def _repeat(chore: Callable[[], None], seconds: float, until: threading.Event) -> threading.Thread:
    def loop() -> None:
        while not until.is_set():
            try:
                with suppress(Unavailable):  # logged already
                    chore()
            except Exception as error:
                log_error("chore_failed", error)
            until.wait(seconds)

    return _in_thread(loop)


def _sweep(database: Database) -> None:
    documents.sweep(database)
    slices.sweep(database)
    with database.write() as connection:
        erasures.sweep(connection)


def _collect(settings: Settings, database: Database) -> None:
    ended_jobs.sweep(database)
    retention.sweep(database, settings.retention_days)


def _rescue_jobs(database: Database, heart: Heartbeat) -> None:
    dead = [id for id, alive in heartbeat.workers_alive(database).items() if not alive]
    if dead and heart.steady:
        _replace_workers(database, dead)
    if unfinished := [job["id"] for job in database.all(jobs.BACKLOG)]:
        _fail_dropped_jobs(database, unfinished)


def _replace_workers(database: Database, dead: list[str]) -> None:
    recovered = DBOS.recover_workflows(dead)
    log("workers_replaced", workers=dead, jobs=len(recovered))
    # DBOS logs a failed recovery and goes on, so check before forgetting these workers.
    if not DBOS.list_workflows(executor_id=dead, status="PENDING", limit=1):
        database.execute(delete(tables.workers).where(tables.workers.c.id.in_(dead)))


def _fail_dropped_jobs(database: Database, unfinished: list[str]) -> None:
    """End the jobs that DBOS has given up, which would otherwise look queued for ever."""
    given_up = ["ERROR", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
    for workflow in DBOS.list_workflows(workflow_ids=unfinished, status=given_up):
        error = {"code": "worker_lost", "detail": "No worker could run the job. Submit it again."}
        with database.write() as connection:
            jobs.end(connection, workflow.workflow_id, "failed", error=error)


def _hand_back(
    supervisor: Supervisor, heart: Heartbeat, starting: Future[threading.Thread]
) -> None:
    if isinstance(starting.exception(), Stopping):
        return  # it never reached the database, and has taken no job
    while supervisor.busy:
        time.sleep(POLL_SECONDS)
    DBOS.destroy()
    starting.result().join()
    with suppress(Unavailable):
        heart.retire()
