import json

import pytest
from typer.testing import CliRunner

from factorscreen_api.cli.main import app
from tests.acceptance.support import ADMIN_KEY


class Cli:
    """Runs the command line in this process, against a real server."""

    def __init__(self, url):
        self.environment = {
            "FACTORSCREEN_URL": url,
            "FACTORSCREEN_KEY": ADMIN_KEY,
            "FACTORSCREEN_ADMIN_KEY": None,
        }

    def __call__(self, *arguments, exits=0, input=None, **environment):
        env, arguments = self.environment | environment, list(map(str, arguments))
        result = CliRunner().invoke(app, arguments, input, env, catch_exceptions=False)
        assert result.exit_code == exits, result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def error(self, *arguments, **options):
        result = self(*arguments, exits=1, **options)
        assert not result.stdout
        return result.stderr


@pytest.fixture(scope="session")
def cli(server):
    return Cli(server.url)


@pytest.fixture(scope="session")
def cohort(cli, tmp_path_factory):
    """The file of the dataset `cohort`."""
    file = tmp_path_factory.mktemp("cli") / "cohort.csv"
    cli("simulate", file, "--healthy=60", "--weak=30", "--baselines=1", "--seed=1")
    cli("upload", file, "--signal=pupil_mm", "--name=cohort")
    return file


@pytest.fixture(scope="session")
def depot(cli, cohort):
    """The first version of the model `depot`."""
    return cli.json("fit", "depot", "cohort", "--label=healthy")


@pytest.fixture
def curves(depot, tmp_path):
    """Writes a CSV with one curve for each decision named."""
    means = depot["means"]
    values = {"member": means, "non_member": [m / 4 for m in means], "retake": [0] * len(means)}

    def write(*decisions, subject="ann"):
        rows = [["id", "subject", *depot["times"]]]
        rows += [[f"c{n}", subject, *values[decision]] for n, decision in enumerate(decisions)]
        file = tmp_path / "curves.csv"
        file.write_text("\n".join(",".join(map(str, row)) for row in rows))
        return file

    return write
