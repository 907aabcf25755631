"""Why a recording cannot be judged. A fault's name, in lower case, is its code in the API."""

from enum import IntFlag


class Fault(IntFlag):
    TOO_MUCH_LOST = 1
    LONG_GAP = 2
    BLINK_OVER_CONSTRICTION = 4
    TOO_SHORT = 8
    TIMES_BACKWARDS = 16
    WRONG_VALUE_UNIT = 32
    WRONG_TIME_UNIT = 64
    GAP_AT_EDGE = 128
    RATE_TOO_LOW = 256
    TOO_NOISY = 512


ADVICE: dict[Fault, str] = {
    Fault.TOO_MUCH_LOST: "More than a quarter of the recording is missing, so record it again.",
    Fault.LONG_GAP: "The signal was lost for too long to fill in, so record it again.",
    Fault.BLINK_OVER_CONSTRICTION: (
        "The pupil was hidden while it constricted, so record again with the eye held open."
    ),
    Fault.TOO_SHORT: (
        "The recording does not cover the model's times, so check its length and its onset."
    ),
    Fault.TIMES_BACKWARDS: (
        "A time repeats or runs backwards, so send the samples of one recording in their order."
    ),
    Fault.WRONG_VALUE_UNIT: (
        "The values cannot be in the unit of the model's signal, so check the device's export."
    ),
    Fault.WRONG_TIME_UNIT: (
        "The times cannot be seconds, so convert them from milliseconds or sample numbers."
    ),
    Fault.GAP_AT_EDGE: (
        "The signal is missing at the start or the end of the model's times, so record it again."
    ),
    Fault.RATE_TOO_LOW: "The samples are too far apart for this model, so record at a higher rate.",
    Fault.TOO_NOISY: (
        "The size jumps about more than a pupil can, so check the focus and record again."
    ),
}
