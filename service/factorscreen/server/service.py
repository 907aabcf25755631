"""The stores and caches that the use cases share, on one database."""

from collections.abc import Callable

from factorscreen.server.analyses import Analyses
from factorscreen.server.collecting import Collecting
from factorscreen.server.datasets import Datasets
from factorscreen.server.jobs.queue import JobQueue
from factorscreen.server.keys import Keys
from factorscreen.server.models.baselines import Baselines
from factorscreen.server.models.catalog import Catalog
from factorscreen.server.notices.webhooks import Webhooks
from factorscreen.server.results import Results
from factorscreen.server.screenings.batcher import Batcher
from factorscreen.server.screenings.histories import Histories
from factorscreen.server.screenings.pipeline import Screenings, Tally, count_decisions
from factorscreen.server.screenings.recent import Recent
from factorscreen.server.settings import Settings
from factorscreen.server.store.database import Database


class Service:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        count: Callable[[Tally], None] = count_decisions,
    ) -> None:
        self.database = database
        self.keys = Keys(database, settings.admin_key)
        self.webhooks = Webhooks(database)
        self.jobs = JobQueue(database, settings.max_queued_jobs)
        self.datasets = Datasets(database)
        self.collecting = Collecting(database, self.datasets)
        self.results = Results(database)
        self.analyses = Analyses(self.datasets, self.results, self.jobs)
        self.catalog = Catalog(database)
        self.baselines = Baselines(database, self.catalog)
        self.histories = Histories(database, self.catalog)
        self.screenings = Screenings(
            database, self.catalog, self.baselines, Recent(self.histories), count
        )
        self.batcher = Batcher(self.screenings)

    def clear_caches(self) -> None:
        """So that what another process has just changed holds here at once."""
        self.keys.callers.clear()
        self.catalog.active.clear()
