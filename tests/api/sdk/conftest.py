from tests.acceptance.conftest import server

__all__ = ["server"]
