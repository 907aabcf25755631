"""Comparison of JSON trees."""

import pytest


def check_holds(now, then, where):
    """Later releases may add fields, and other processors round differently."""
    if isinstance(then, dict):
        for name in then:
            check_holds(now[name], then[name], f"{where}.{name}")
    elif isinstance(then, list):
        for place, pair in enumerate(zip(now, then, strict=True)):
            check_holds(*pair, f"{where}[{place}]")
    elif now != then:
        assert isinstance(then, float), where
        assert now == pytest.approx(then, rel=1e-6, abs=1e-9), where
