"""The client of a running server. Importing it loads no numerical library."""

from factorscreen.client.client import Client, JobFailed
from factorscreen.client.connection import Unreachable

__all__ = ["Client", "JobFailed", "Unreachable"]
