"""exp and log in plain arithmetic, good to a few ulp. A call to libm would keep a loop from vectorising."""

import math

import numpy as np

from logitbench.kernels import inlined_in_order

_LN2 = math.log(2)
_LN2_HIGH, _LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
_EXPONENT_SHIFT = 2.0**52 + 1023  # adding it leaves a biased exponent in the low bits
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


@inlined_in_order
def exp_negative(x: float) -> float:
    """exp(x) for x <= 0. Results below 1e-300 are 0, which keeps slow subnormal numbers out."""
    k = np.floor(x * (1 / _LN2) + 0.5)
    r = (x - k * _LN2_HIGH) - k * _LN2_LOW
    # Taylor's series, with its even and odd terms summed apart so that the processor can overlap the two.
    q = r * r
    even = 1 / 2 + q * (1 / 24 + q * (1 / 720 + q * (1 / 40320 + q * (1 / 3628800 + q * (1 / 479001600)))))
    odd = 1 / 6 + q * (1 / 120 + q * (1 / 5040 + q * (1 / 362880 + q * (1 / 39916800))))
    series = 1.0 + (r + q * (even + r * odd))
    power = np.int64(np.float64(k + _EXPONENT_SHIFT).view(np.int64) << 52).view(np.float64)
    return 0.0 if x < -690.0 else series * power


@inlined_in_order
def log_of_ratio(s: float) -> float:
    """log((1 + s) / (1 - s)), for |s| up to 0.172, where the ratio is the root of 2."""
    square = s * s
    q = square * square
    even = 2 / 3 + q * (2 / 7 + q * (2 / 11 + q * (2 / 15 + q * (2 / 19))))
    odd = 2 / 5 + q * (2 / 9 + q * (2 / 13 + q * (2 / 17)))
    return 2.0 * s + s * square * (even + square * odd)


@inlined_in_order
def log(x: float) -> float:
    """log(x) for a normal, positive x."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (mantissa - 1.0) / (mantissa + 1.0)
    return np.int32(exponent) * _LN2 + log_of_ratio(s)


@inlined_in_order
def log1p(x: float) -> float:
    """log(1 + x) for x >= 0. The second term restores what the sum rounds away."""
    rounded = 1.0 + x
    return log(rounded) + (x - (rounded - 1.0)) * (1.0 / rounded)


@inlined_in_order
def x_log_x(x: float) -> float:
    return x * log(x if x > 1e-300 else 1e-300)
