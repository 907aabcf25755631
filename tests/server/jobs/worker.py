"""A worker process that runs the jobs of `handlers`."""

import os
import sys
from pathlib import Path

from tests.acceptance.support import Process


class Worker(Process):
    command = (sys.executable, "-c", "from tests.server.jobs.handlers import main; main()")

    def __init__(self, folder, database, **settings):
        url = database.url.render_as_string(hide_password=False)
        super().__init__(folder, url, "worker", **settings)
        self.environment["PYTHONPATH"] = os.pathsep.join(
            [str(Path(__file__).parents[3]), os.environ.get("PYTHONPATH", "")]
        )
