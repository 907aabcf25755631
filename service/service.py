"""The use cases, wired together on one database."""

from collections.abc import Mapping
from functools import partial

from service.analyses.analyses import Analyses
from service.analyses.kinds import KINDS
from service.datasets.datasets import Datasets
from service.jobs.child import Handler
from service.jobs.queue import JobQueue
from service.keys import Keys
from service.models.baselines import Baselines
from service.models.catalog import Catalog
from service.models.evaluation import EVALUATION, Evaluations
from service.models.fits import FIT, Fits
from service.models.transfer import Transfer
from service.results import Results
from service.screenings.desk import Desk
from service.screenings.drift import Drifts
from service.screenings.records import Records
from service.screenings.screenings import Screenings
from service.settings import Settings
from service.store.database import Database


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
