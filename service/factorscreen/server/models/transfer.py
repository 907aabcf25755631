"""Export a stored version as a model file, and import one."""

from factorscreen.models.model import Model
from factorscreen.models.model_file import ModelFile
from factorscreen.models.options import FitOptions
from factorscreen.resources.models import ModelVersion
from factorscreen.server.models.catalog import Catalog
from factorscreen.server.store.database import Database


class Transfer:
    def __init__(self, database: Database, catalog: Catalog) -> None:
        self._database = database
        self._catalog = catalog

    def export(self, name: str, number: int) -> ModelFile:
        version = self._catalog.version(name, number)
        options = FitOptions.model_validate(version.options, extra="ignore")
        report = self._catalog.report(version)
        return Model(version.screener, options, report, name=name, version=number).to_file()

    def add(self, name: str, file: ModelFile) -> ModelVersion:
        """Import `file` as the next version of `name`."""
        publish = self._catalog.stage(name, Model.from_file(file))
        with self._database.write() as connection:
            url = publish(connection)
        return self._catalog.describe(name, int(url.rpartition("/")[2]))
