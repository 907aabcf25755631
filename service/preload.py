"""Imported by the process from which a worker forks its jobs, so that each starts warm."""

import gc

import service.service  # noqa: F401
from service.series.preparation import warm_up

warm_up()
gc.freeze()
