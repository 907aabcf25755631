"""Files, tables and arrays, read into `Data`.

A module of `formats` makes a `Table`, whose *heads* are its column headers. One of the `devices`
turns it into series, or else one of the `layouts` does. `files` lists them all and chooses among
them.
"""

from factorscreen.series.readers.files import read_file
from factorscreen.series.readers.options import Layout

__all__ = ["Layout", "read_file"]
