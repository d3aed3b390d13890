"""Curves from 0 to 1, by name and number."""

import math

from isoecs.errors import InvalidValueError, unknown
from isoecs.jit import inline

_FAMILIES = ("linear", "quad", "cubic", "quart", "quint", "sine", "expo", "circ", "back", "elastic", "bounce")
_QUINT, _SINE, _EXPO, _CIRC, _BACK, _ELASTIC = range(4, 10)
_ENDS = ("in", "out", "in_out")
_IN, _OUT = range(2)
_PULL_BACK = 1.70158  # makes an overshoot of a tenth

EASINGS = {"linear": 0} | {
    f"{family}_{end}": number * len(_ENDS) + which
    for number, family in enumerate(_FAMILIES)
    for which, end in enumerate(_ENDS)
    if number
}


def easing_number(name: str) -> int:
    if not isinstance(name, str) or name not in EASINGS:
        raise InvalidValueError(unknown("easing", name, EASINGS))
    return EASINGS[name]


@inline
def eased(number: int, share: float) -> float:
    family, end = number // 3, number % 3
    if share <= 0 or share >= 1 or number == 0:
        return share
    # Every curve is its family's "in", whole or halved, and turned about where it eases out.
    span = 1.0 if end in (_IN, _OUT) else 0.5
    is_turned = end == _OUT or share > span
    value = span * _eased_in(family, (1 - share if is_turned else share) / span)
    return 1 - value if is_turned else value


@inline
def _eased_in(family: int, t: float) -> float:
    if family <= _QUINT:
        return math.pow(t, family + 1.0)
    if family == _SINE:
        return 1 - math.cos(t * math.pi / 2)
    if family == _EXPO:
        return (math.pow(2.0, 10 * t) - 1) / 1023
    if family == _CIRC:
        return 1 - math.sqrt(1 - t * t)
    if family == _BACK:
        return t * t * (t + _PULL_BACK * (t - 1))
    if family == _ELASTIC:
        return math.pow(2.0, 10 * t - 10) * math.cos((t - 1) * math.tau / 0.3)
    # A fall and three hops, each half as long as the last, played backwards.
    time, peak, half = (1 - t) * 2.75, 0.0, 1.0
    while time > peak + half and half > 0.125:
        peak, half = peak + 1.5 * half, half / 2
    return half * half - (time - peak) * (time - peak)
