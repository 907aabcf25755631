"""The use cases, wired together on one database."""

from collections.abc import Mapping
from functools import partial

from factorscreen.analyses.kinds import KINDS
from factorscreen.server.analyses import Analyses
from factorscreen.server.datasets import Datasets
from factorscreen.server.jobs.child import Handler
from factorscreen.server.jobs.queue import JobQueue
from factorscreen.server.keys import Keys
from factorscreen.server.models.baselines import Baselines
from factorscreen.server.models.catalog import Catalog
from factorscreen.server.models.evaluation import EVALUATION, Evaluations
from factorscreen.server.models.fits import FIT, Fits
from factorscreen.server.models.transfer import Transfer
from factorscreen.server.results import Results
from factorscreen.server.screenings.desk import Desk
from factorscreen.server.screenings.drift import Drifts
from factorscreen.server.screenings.records import Records
from factorscreen.server.screenings.screenings import Screenings
from factorscreen.server.settings import Settings
from factorscreen.server.store.database import Database


class Service:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.database = database
        self.keys = Keys(database, settings.admin_key)
        self.jobs = JobQueue(database, settings.max_queued_jobs)
        self.datasets = Datasets(database)
        self.results = Results(database)
        self.analyses = Analyses(self.datasets, self.results, self.jobs)

        self.catalog = Catalog(database)
        self.fits = Fits(self.datasets, self.catalog, self.jobs)
        self.evaluations = Evaluations(self.datasets, self.catalog, self.results, self.jobs)
        self.baselines = Baselines(database, self.catalog)
        self.transfer = Transfer(database, self.catalog)

        self.screenings = Screenings(database, self.catalog, self.baselines)
        self.desk = Desk(self.screenings)
        self.records = Records(database, self.catalog, self.baselines)
        self.drifts = Drifts(database, self.catalog, self.keys)


def job_handlers(settings: Settings, database: Database) -> Mapping[str, Handler]:
    service = Service(settings, database)
    analyses = {name: partial(service.analyses.run, kind) for name, kind in KINDS.items()}
    return {FIT: service.fits.run, EVALUATION: service.evaluations.run, **analyses}
