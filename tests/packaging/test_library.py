"""The library agrees with the server. `test_installed` shows the same of clean installations."""

import os
import sys

import pytest

from tests.packaging.agreement import (
    check_no_server_parts,
    check_same_verdicts,
    compare,
    users_folder,
)


@pytest.fixture(scope="module")
def found(client, tmp_path_factory):
    folder = users_folder(tmp_path_factory.mktemp("library"))
    return compare(client, sys.executable, folder, os.environ)


def test_the_library_and_the_server_give_the_same_p_values(found):
    check_same_verdicts(found["fitted"], found["server"])


def test_a_file_saved_by_either_loads_in_the_other(found):
    check_same_verdicts(found["loaded"], found["server"])
    check_same_verdicts(found["imported"], found["fitted"])


def test_a_fit_and_a_screening_load_no_web_framework_database_or_job_engine(found):
    check_no_server_parts(found["modules"])
