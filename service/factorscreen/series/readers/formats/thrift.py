"""Just enough of Thrift's compact protocol to read the sizes in a Parquet footer."""

from typing import Any, BinaryIO

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)


def read_struct(stream: BinaryIO) -> dict[int, Any]:
    """The fields by their numbers. Damaged input raises ValueError or IndexError."""
    fields, number = {}, 0
    while header := stream.read(1)[0]:
        step, kind = divmod(header, 16)
        number = number + step if step else _value(stream, _I16)
        fields[number] = kind == _TRUE if kind in (_TRUE, _FALSE) else _value(stream, kind)
    return fields


def _value(stream: BinaryIO, kind: int) -> Any:
    if kind in (_TRUE, _FALSE, _BYTE):
        return stream.read(1)[0]
    if kind in (_I16, _I32, _I64):
        zigzag = _varint(stream)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind == _DOUBLE:
        return stream.read(8)[7]  # skipped; the index fails at the end of the input
    if kind == _BINARY:
        return stream.read(_varint(stream))
    if kind in (_LIST, _SET):
        size, item = divmod(stream.read(1)[0], 16)
        return [_value(stream, item) for _ in range(_varint(stream) if size == 15 else size)]
    if kind == _STRUCT:
        return read_struct(stream)
    raise ValueError("Parquet's footer has no such type")


def _varint(stream: BinaryIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = stream.read(1)[0]
        number |= (byte & 127) << shift
        if byte < 128:
            return number
    raise ValueError("the number does not end")
