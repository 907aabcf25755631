import io

from fastapi import UploadFile

from factorscreen_api.forms import FileForm


def test_the_fields_are_digested_as_release_0_1_0_stored_them():
    fields = {"subject": "Zoë", "signal": "pupil_mm", "series_column": "id", "onset": 1}
    form = FileForm(file=UploadFile(io.BytesIO()), **fields)
    released = '{"series_column":"id","onset":1.0,"signal":"pupil_mm","subject":"Zoë"}'
    assert form.canonical() == released.encode()
