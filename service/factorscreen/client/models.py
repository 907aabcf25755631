"""Fit, read, move and delete models."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from factorscreen.client.base import File
from factorscreen.client.bodies import json_body, read_json
from factorscreen.client.connection import route
from factorscreen.client.jobs import Jobs
from factorscreen.errors import NotFound, Refusal

if TYPE_CHECKING:
    from factorscreen.models.model import Model
    from factorscreen.models.simulation import Simulation
    from factorscreen.resources.datasets import Dataset
    from factorscreen.resources.models import ModelVersion, StoredModel, VersionHeader
    from factorscreen.resources.replays import Replay

_log = logging.getLogger("factorscreen.client")


class Models(Jobs):
    def fit(self, name: str, dataset: Dataset | str, **options: Any) -> ModelVersion:
        """Fit a new version, and wait for it. `timeout` and `progress` are as in `wait`."""
        return self._run("fit", dataset, name=name, **options)

    def refit(
        self, name: str, version: int | None = None, without_suspects: bool = False, **changes: Any
    ) -> ModelVersion:
        """Fit a version's dataset again with its options, apart from `changes`."""
        return self._run(
            "fit", None, **self.refit_options(name, version, without_suspects, **changes)
        )

    def refit_options(
        self,
        name: str,
        /,
        version: int | None = None,
        without_suspects: bool = False,
        **changes: Any,
    ) -> dict[str, Any]:
        """What `refit` asks for, as `submit` takes it. It logs any change of the dataset."""
        path = self._version(name, version)
        refit = self.get(f"{path}/refit")
        suspects = self.get(path)["report"]["suspects"] if without_suspects else []
        options = refit["options"]
        if changes.get("dataset_id") not in (None, options.get("dataset_id")):
            options["exclude"], suspects = [], []  # their numbers are the other dataset's
        elif refit["dataset"] == "unknown":
            raise Refusal("no_dataset", "This version names no dataset. Fit one with `fit`.")
        elif refit["dataset"] == "deleted":
            raise NotFound("dataset_not_found", f"{refit['warnings'][0]} Give a `dataset_id`.")
        else:
            for warning in refit["warnings"]:
                _log.warning("%s", warning)
        options |= changes
        if without_suspects and not suspects:
            raise Refusal("no_suspects", "This version has no suspects in that dataset.")
        if without_suspects:
            options["exclude"] = [*options.get("exclude", ()), *(one["number"] for one in suspects)]
        return options

    def recalibrate(
        self, name: str, false_alarm_rate: float, version: int | None = None
    ) -> ModelVersion:
        """Add a version with another false-alarm rate, with no refit."""
        path = f"{self._version(name, version)}/recalibrations"
        answer = self._call("POST", path, **json_body({"false_alarm_rate": false_alarm_rate}))
        return self._as("resources.models.ModelVersion", answer)

    def replay(self, name: str, version: int, **filters: Any) -> Replay:
        """Which of the latest decisions this version would change. Nothing is recorded."""
        answer = self.get(f"{self._version(name, version)}/replay", **filters)
        return self._as("resources.replays.Replay", answer)

    def models(self, limit: int | None = None, **filters: Any) -> Iterator[StoredModel]:
        return self._list("resources.models.StoredModel", route("models"), limit, **filters)

    def model(self, name: str) -> StoredModel:
        return self._as("resources.models.StoredModel", self.get(route("models", name)))

    def versions(self, name: str, limit: int | None = None) -> Iterator[VersionHeader]:
        path = route("models", name, "versions")
        return self._list("resources.models.VersionHeader", path, limit)

    def version(self, name: str, version: int | None = None) -> ModelVersion:
        return self._as("resources.models.ModelVersion", self.get(self._version(name, version)))

    def activate(self, name: str, version: int) -> StoredModel:
        answer = self._call("PUT", route("models", name, "active"), json={"version": version})
        return self._as("resources.models.StoredModel", answer)

    def delete_model(self, name: str) -> None:
        self._call("DELETE", route("models", name))

    def export_model(self, name: str, version: int | None = None) -> Model:
        """A version as a `Model`, which screens with no server."""
        from factorscreen.models.model import Model

        exported = self.get(f"{self._version(name, version)}/export")
        return Model.from_file(self._as("models.model_file.ModelFile", exported))

    def download_model(self, name: str, file: File, version: int | None = None) -> None:
        self._call("GET", f"{self._version(name, version)}/export", save_as=Path(file))

    def import_model(self, name: str, model: Model | File) -> ModelVersion:
        """Add a `Model`, or its file, as the next version of `name`."""
        if not isinstance(model, str | PathLike):
            content = model.to_file().model_dump(mode="json")
        elif (content := read_json(Path(model))).get("format") != "factorscreen-model":
            detail = f"{model} was not written by `factorscreen export` or `Model.save`."
            raise Refusal("invalid_model", detail)
        answer = self._call("POST", route("models", name, "versions"), **json_body(content))
        return self._as("resources.models.ModelVersion", answer)

    def simulate(self, name: str, version: int | None = None, **options: Any) -> Simulation:
        path = f"{self._version(name, version)}/simulations"
        answer = self._call("POST", path, **json_body(options))
        return self._as("models.simulation.Simulation", answer)
