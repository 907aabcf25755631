"""The values by which a caller can filter the records."""

from sqlalchemy import select

from factorscreen.methods.class_model import DISTANCES, SIGNS
from factorscreen.models.measuring import RETAKE_ADVICE
from factorscreen.resources.keys import Caller
from factorscreen.resources.screenings import FilterChoices
from factorscreen.server.store.database import Database
from factorscreen.server.store.record_queries import has_used
from factorscreen.server.store.tables import keys, model_versions


def filter_choices(database: Database, caller: Caller) -> FilterChoices:
    """A station learns of no other station, and of no model that it has not used."""
    versions = select(model_versions.c.name, model_versions.c.options)
    stations = select(keys.c.station).where(keys.c.station.is_not(None)).distinct()
    if caller.role == "station":
        versions = versions.where(has_used([model_versions.c.id], caller.station))
        stations = stations.filter_by(station=caller.station)
    found = database.all(versions)
    labels = {label for row in found for label in row["options"].get("alternatives") or ()}
    return FilterChoices(
        models=sorted({row["name"] for row in found}),
        stations=sorted(database.scalars(stations)),
        reasons=[
            *(f"sign:{sign}" for sign in SIGNS),
            *DISTANCES,
            *(f"ratio:{label}" for label in sorted(labels)),
            *RETAKE_ADVICE,
        ],
    )
