"""Make a gross deviation stand out, even beside the loose limits of a small cohort."""

import numpy as np

from factorscreen.arrays import Floats

ONSET, FULL = 3.0, 12.0
"""In deviations. The surcharge grows between them."""


def surcharge(deviations: Floats) -> Floats:
    """Nothing up to three deviations, 21 at four, 256 at five and 4,000 at seven.

    Artefacts give the distances heavy tails, so their limits must be loose, and a plain square
    would stay inside them. This leaves ordinary curves, and so the limits, as they are.
    """
    excess = np.minimum(np.maximum(deviations * deviations, ONSET**2), FULL**2) - ONSET**2
    return excess * excess * excess / 16
