"""Imported by the process from which a worker forks its jobs, so that each starts warm."""

from factorscreen.server import loading

with loading.for_good():
    import factorscreen.server.handlers  # noqa: F401
    from factorscreen.series.preparation import warm_up

    loading.import_deferred()
    warm_up()
