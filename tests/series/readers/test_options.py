import pytest
from pydantic import ValidationError

from factorscreen.series.readers import Layout


@pytest.mark.parametrize("sent", [["a", "2"], "a, 2", ["a,2"], '["a", 2]', ['["a","2"]']])
def test_a_list_comes_in_any_form(sent):
    assert Layout(value_columns=sent).value_columns == ["a", "2"]


def test_form_texts_become_their_types():
    layout = Layout(
        header="false", flash_times=["1.5,3"], delimiter="tab", decimal="comma", sheet=""
    )
    assert (layout.header, layout.flash_times) == (False, [1.5, 3])
    assert (layout.delimiter, layout.decimal, layout.sheet) == ("\t", ",", None)


@pytest.mark.parametrize(
    "fields",
    [
        {"encoding": "zlib"},
        {"encoding": "punycode"},
        {"encoding": "a\0"},
        {"times": "1,nan"},
        {"times": "[1,"},
        {"rate": 0},
        {"delimiter": "\n"},
        {"colum": "a"},
    ],
)
def test_bad_fields_are_refused(fields):
    with pytest.raises(ValidationError):
        Layout(**fields)
