"""The largest input that the service takes, all well above real use."""

from collections.abc import Sequence

from factorscreen.errors import Refusal

MAX_SERIES = 1_000_000
MAX_LENGTH = 10_000_000
MAX_VARIABLES = 2_000
MAX_CELLS = 100_000_000
MAX_UNEVENNESS = 100  # the longest series over the mean, once padding costs memory
FREE_CELLS = 5_000_000
MAX_UNPACKED_BYTES = 2**30
MAX_EXPANSION = 200  # bytes stored for each one sent, once they pass FREE_BYTES
FREE_BYTES = 2**28
MAX_MAGNITUDE = 1e100  # so that sums of squares stay finite
MAX_TEXT = 200


def check_size(count: int, length: int, variables: int) -> None:
    """Refuse series that are too many or too long. Call it before allocating them."""
    for size, limit, what in (
        (count, MAX_SERIES, "series"),
        (length, MAX_LENGTH, "samples in one series"),
        (variables, MAX_VARIABLES, "variables"),
        (count * length * variables, MAX_CELLS, "cells (series × longest length × variables)"),
    ):
        if size > limit:
            raise Refusal(
                "too_much_data",
                f"The data have {size:,} {what} and the limit is {limit:,}. Send them in parts.",
            )


def most_bytes(sent: int) -> int:
    """What `sent` bytes may grow to. Packing and padding can make a gigabyte of almost nothing."""
    return max(FREE_BYTES, MAX_EXPANSION * sent)


def check_expansion(size: int, sent: int | None) -> None:
    """Refuse `size` bytes of series that grew from too few. Data in memory were not `sent`."""
    if sent is not None and size > most_bytes(sent):
        raise Refusal(
            "too_much_data",
            f"Unpacked and padded to the longest series, these {sent:,} bytes would take more than "
            f"{most_bytes(sent):,}, which is the limit for their size. Leave out constant columns, "
            "send long series apart from short ones, or send the data in parts.",
        )


def check_ragged_size(lengths: Sequence[int], variables: int) -> None:
    """The same for series that will be padded to the longest, which can dwarf what was sent."""
    count, longest = len(lengths), max(lengths)
    check_size(count, longest, variables)
    if count * longest * variables > FREE_CELLS and count * longest > MAX_UNEVENNESS * sum(lengths):
        raise Refusal(
            "too_much_data",
            f"Series number {lengths.index(longest) + 1} has {longest:,} samples, over "
            f"{MAX_UNEVENNESS} times the mean of the {count:,} series. Send such long ones apart.",
        )
