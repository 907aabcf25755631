"""`Client`: a method for each route of the API, from a class for each area."""

from factorscreen.client.admin import Admin
from factorscreen.client.analyses import Analyses
from factorscreen.client.datasets import Datasets
from factorscreen.client.models import Models
from factorscreen.client.records import Records
from factorscreen.client.screenings import Screenings
from factorscreen.client.webhooks import Webhooks


class Client(Datasets, Models, Screenings, Records, Analyses, Webhooks, Admin):
    """A running server. Keyword options are the fields or filters of the route that is called.

    A `dataset` is a `Dataset`, an id, or a name that only one has. A `version` is the active one
    by default. Reads, screenings and appends are retried for `retry_for` seconds. Any
    request that the server turns away as busy is retried for two minutes.
    """
