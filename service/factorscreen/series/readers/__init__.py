"""Files as people and devices save them, read into a `SeriesSet`.

A module of `formats` turns bytes into a table of `cells`. The table becomes series by one of the
`devices`, or else by one of the `layouts`. `files.read_file` chooses among them.
"""

from factorscreen.series.readers.files import read_file
from factorscreen.series.readers.layout import Layout
from factorscreen.series.readers.reading import Reading

__all__ = ["Layout", "Reading", "read_file"]
