"""Files as people and devices save them, read into a `SeriesSet`.

Bytes become a `Table` (`delimited`, `workbook`, `parquet`). A table becomes series by its device
(`neuroptics`, `pupil_labs`), or by a `plan` of its columns (`wide`, `long`). `npy` needs no table.
"""

from service.series.readers.files import read_file
from service.series.readers.layout import Layout
from service.series.readers.reading import Reading

__all__ = ["Layout", "Reading", "read_file"]
