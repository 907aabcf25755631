import io

import pytest
import xlsxwriter

from factorscreen.errors import Refusal
from factorscreen.series.readers import Layout, read_file


@pytest.fixture(scope="session")
def read():
    """Read a text or bytes, with layout fields as keywords."""

    def read(content, signal=None, **fields):
        content = content.encode() if isinstance(content, str) else content
        return read_file(content, "upload", Layout(**fields), signal)

    return read


@pytest.fixture(scope="session")
def refused(read):
    """Check that a file is refused with `code`, in a message that holds all of `words`."""

    def refused(content, code, *words, **fields):
        with pytest.raises(Refusal) as caught:
            read(content, **fields)
        assert caught.value.code == code, caught.value.detail
        for word in words:
            assert word in caught.value.detail

    return refused


@pytest.fixture(scope="session")
def workbook():
    """An .xlsx file with a list of rows for each sheet."""

    def workbook(**sheets):
        saved = io.BytesIO()
        options = {"in_memory": True, "default_date_format": "dd/mm/yyyy"}
        with xlsxwriter.Workbook(saved, options) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return saved.getvalue()

    return workbook
