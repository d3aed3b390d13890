"""Blending into a tile's sums, which keep eight bits below each channel's own so that faint layers lose nothing.

A colour is two ints to a pixel: red with blue, and green with alpha, in 16 bits each. A share is in both halves
of one int. Stamps have straight alpha, since premultiplying a faint pixel in eight bits would lose its colour.

No sum is ever 0. With that, a clear pixel changes nothing and an opaque one leaves no trace of what was below,
so a pixel never depends on which of its neighbours were drawn with it.
"""

from isoecs.arrays import Array
from isoecs.jit import inline
from isoecs.render.lanes import (
    WIDTH,
    Lanes,
    add_halves,
    byte_shuffle,
    ints,
    load,
    maximum_halves,
    minimum_halves,
    scale_halves,
    store,
    truncate,
)
from isoecs.render.records import ADDITIVE, NORMAL, STRIPS, TILE

Wide = tuple[Lanes, Lanes]

WHOLE = 0xFFFF
"""A share of 1."""
_SECOND = -0x10000  # the bits of blue, or of alpha
_LEAST = 0x00010001
CHANNEL_UNIT = 256
GAIN_UNIT = 4096
"""So light can brighten art sixteen times."""
STRIP = (TILE + 1) * 2 * WIDTH
"""The ints in a strip of colours. The spare row keeps strips out of each other's cache sets."""
SUMS = STRIPS * STRIP

_red_and_blue = byte_shuffle(None, 0, None, 2)
_green_and_alpha = byte_shuffle(None, 1, None, 3)
_high_bytes = byte_shuffle(1, None, 3, None)
_first_twice = byte_shuffle(0, 1, 0, 1)
alpha_share = byte_shuffle(3, 3, 3, 3)
byte_share = byte_shuffle(0, 0, 0, 0)


@inline
def unpacked(texels: Lanes) -> Wide:
    return _red_and_blue(texels), _green_and_alpha(texels)


@inline
def widened(texels: Lanes) -> Wide:
    """The colours of texels, as if they were opaque."""
    return _red_and_blue(texels), _green_and_alpha(texels | -0x01000000)


@inline
def narrowed(color: Wide) -> Lanes:
    half = ints(0x00800080)
    return _high_bytes(add_halves(color[0], half)) | add_halves(color[1], half) & -0x00FF0100


@inline
def halves_of(red: float, green: float, blue: float, alpha: float, unit: float) -> tuple[int, int]:
    """A colour as two ints, with `unit` standing for 1."""
    return (
        int(min(red * unit + 0.5, WHOLE)) | int(min(blue * unit + 0.5, WHOLE)) << 16,
        int(min(green * unit + 0.5, WHOLE)) | int(min(alpha * unit + 0.5, WHOLE)) << 16,
    )


@inline
def wide(red: float, green: float, blue: float, alpha: float, unit: float) -> Wide:
    """One colour in every lane."""
    red_blue, green_alpha = halves_of(red, green, blue, alpha, unit)
    return ints(red_blue), ints(green_alpha)


@inline
def to_share(values: Lanes) -> Lanes:
    """From floats of 0 to 1, or a rounding error more."""
    return _first_twice(truncate(values * (WHOLE - 0.5)))


@inline
def scaled(color: Wide, gain: Wide) -> Wide:
    return scale_halves(color[0], gain[0]), scale_halves(color[1], gain[1])


@inline
def less(color: Wide, loss: Wide) -> Wide:
    """Take a share away. Unlike scaling by what is left, this is exact where the share is 0."""
    lost = scaled(color, loss)
    return color[0] - lost[0], color[1] - lost[1]


@inline
def dimmed(color: Wide, loss: Lanes) -> Wide:
    """Take a share from all but alpha."""
    return less(color, (loss, loss & WHOLE))


@inline
def as_sums(color: Wide) -> Wide:
    """What `blend_into` leaves of an opaque colour."""
    return maximum_halves(color[0], ints(_LEAST)), maximum_halves(color[1], ints(_LEAST))


@inline
def added(a: Wide, b: Wide) -> Wide:
    return add_halves(a[0], b[0]), add_halves(a[1], b[1])


@inline
def lit(texels: Lanes, gain: Wide) -> Wide:
    """Colours, as if opaque, under a gain in GAIN_UNITs. They stop at white before alpha counts, so no edge glows."""
    white = ints(0x0FF00FF0)
    red_blue, green = scaled(unpacked(texels), gain)
    return minimum_halves(red_blue, white) << 4, minimum_halves(green, white) << 4 | -0x01000000


@inline
def as_shares(gain: Wide) -> Wide:
    """A gain of no more than GAIN_UNIT, for `scaled`. It leaves alpha as it is."""
    most = ints(0x0FFF0FFF)
    return minimum_halves(gain[0], most) << 4, minimum_halves(gain[1], most) << 4 | _SECOND


@inline
def get(colors: Array, strip: int, row: int) -> Wide:
    at = strip * STRIP + row * 2 * WIDTH
    return load(colors, at), load(colors, at + WIDTH)


@inline
def put(colors: Array, strip: int, row: int, color: Wide) -> None:
    at = strip * STRIP + row * 2 * WIDTH
    store(colors, at, color[0])
    store(colors, at + WIDTH, color[1])


@inline
def blend_into(sums: Array, strip: int, row: int, color: Wide, alpha: Lanes, blend: int) -> None:
    """Lay an opaque colour over the sums, with a share of `alpha`."""
    below, color = get(sums, strip, row), scaled(color, (alpha, alpha))
    if blend == NORMAL:
        result = added(less(below, (alpha, alpha)), color)
    elif blend == ADDITIVE:
        result = added((below[0], below[1] - scale_halves(below[1], alpha & _SECOND)), color)
    else:
        passed = added(color, (_high_bytes(color[0]), _high_bytes(color[1])))
        result = less(
            below,
            (alpha - minimum_halves(passed[0], alpha), alpha - minimum_halves(passed[1], alpha) & WHOLE),
        )
    put(sums, strip, row, result)
