import subprocess
import sys
import unicodedata
from contextlib import redirect_stdout
from io import BytesIO, TextIOWrapper

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from factorscreen_api.cli.output import Failure, new_file, table


@given(st.text(), st.sampled_from(["utf-8", "ascii"]))
@example("\x1b[2J\x9b\r\n\u202e\ud800", "utf-8")
def test_no_text_drives_the_terminal_or_adds_a_row(text, encoding):
    with redirect_stdout(TextIOWrapper(BytesIO(), encoding)) as output:
        table([{"name": text, "decision": "retake"}], "name", "decision")
    output.seek(0)
    _, row = output.read().splitlines()
    assert row.endswith("retake")
    assert "\u202e" not in row
    assert "Cc" not in map(unicodedata.category, row)


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    file = tmp_path / "model.json"
    with pytest.raises(Failure, match="exists"), new_file(file, force=False):
        file.write_text("another's")
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text() == "another's"


def test_the_command_line_starts_without_the_heavy_libraries():
    code = "import sys, factorscreen_api.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"dbos", "fastapi", "numba", "numpy", "polars", "scipy", "sqlalchemy"} & set(loaded)
