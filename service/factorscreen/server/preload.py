"""Imported by the process from which a worker forks its jobs, so that each starts warm."""

import gc

import factorscreen.server.handlers  # noqa: F401
from factorscreen.series.preparation import warm_up

warm_up()
gc.freeze()
