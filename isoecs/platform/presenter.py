"""Putting a frame on the screen: what has changed is uploaded, and the whole is blitted, with no shaders."""

import ctypes
from collections.abc import Iterator

import numpy as np
from pyglet import gl

from isoecs.arrays import Pixels
from isoecs.errors import InvalidValueError
from isoecs.platform.scaling import Size, Viewport
from isoecs.render.frame import Changes, Edges

_LAYOUT = (gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
_PIXELS_TO_A_CALL = 4096  # one more upload costs about as much as so many more pixels


class _Texture:
    """A texture that can be blitted from and to. The GL context frees it on closing."""

    def __init__(self) -> None:
        self._texture, self._framebuffer = gl.GLuint(), gl.GLuint()
        self.size = (0, 0)
        gl.glGenTextures(1, ctypes.byref(self._texture))
        gl.glGenFramebuffers(1, ctypes.byref(self._framebuffer))

    def bind(self, role: int, size: Size) -> None:
        """A new size loses what it held."""
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._texture)
        gl.glBindFramebuffer(role, self._framebuffer)
        if self.size != size:
            self.size = size
            gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA8, *size, 0, *_LAYOUT, None)
            gl.glFramebufferTexture2D(role, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D, self._texture, 0)


class Presenter:
    """Keeps the last frame in a texture that wraps round, so that a scroll only moves its corner."""

    def __init__(self) -> None:
        self.uploaded = 0
        """Bytes, so far."""
        self._wrapped, self._unwrapped = _Texture(), _Texture()
        self._corner = (0, 0)

    def upload(self, frame: Pixels, changes: Changes | None = None) -> None:
        """Take a frame that differs from the last by `changes`, or else everywhere."""
        if frame.ndim != 3 or frame.shape[2] != 4 or frame.dtype != np.uint8:
            raise InvalidValueError(f"a frame must be H x W x 4 uint8, not {frame.shape} {frame.dtype}")
        height, width, _ = frame.shape
        if frame.strides[1:] != (4, 1) or frame.strides[0] < 4 * width or frame.strides[0] % 4:
            frame = frame.copy()
        if changes is None or self._wrapped.size != (width, height) or _cost(changes) > width * height:
            self._corner, parts = (0, 0), [(0, 0, width, height)]
        else:
            (across, down), parts = changes
            self._corner = (self._corner[0] + across) % width, (self._corner[1] + down) % height
        self._wrapped.bind(gl.GL_READ_FRAMEBUFFER, (width, height))
        first, stride = frame.ctypes.data, frame.strides[0]
        gl.glPixelStorei(gl.GL_UNPACK_ROW_LENGTH, stride // 4)
        for part in parts:
            for left, top, x, y, across, down in self._pieces(part):
                gl.glTexSubImage2D(
                    gl.GL_TEXTURE_2D, 0, x, y, across, down, *_LAYOUT, first + top * stride + 4 * left
                )
                self.uploaded += 4 * across * down

    def present(self, view: Viewport) -> None:
        """Draw the last frame into the window's back buffer."""
        top = view.window[1] - view.top  # GL counts rows upward, so the blit also flips
        self._wrapped.bind(gl.GL_READ_FRAMEBUFFER, view.frame)
        if not view.is_sharp and any(self._corner):  # a smooth blit of each piece would leave seams
            self._unwrapped.bind(gl.GL_DRAW_FRAMEBUFFER, view.frame)
            self._blit_pieces((0, 0), (1, 1))
            self._unwrapped.bind(gl.GL_READ_FRAMEBUFFER, view.frame)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, 0)
        if (view.width, view.height) != view.window:
            gl.glClearColor(0, 0, 0, 1)
            gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        if view.is_sharp:
            self._blit_pieces((view.left, top), (view.width // view.frame[0], -view.height // view.frame[1]))
        else:
            place = view.left, top, view.left + view.width, top - view.height
            gl.glBlitFramebuffer(0, 0, *view.frame, *place, gl.GL_COLOR_BUFFER_BIT, gl.GL_LINEAR)

    def _blit_pieces(self, corner: tuple[int, int], zoom: tuple[int, int]) -> None:
        for left, top, x, y, width, height in self._pieces((0, 0, *self._wrapped.size)):
            to_x, to_y = corner[0] + left * zoom[0], corner[1] + top * zoom[1]
            place = to_x, to_y, to_x + width * zoom[0], to_y + height * zoom[1]
            gl.glBlitFramebuffer(x, y, x + width, y + height, *place, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)

    def _pieces(self, part: Edges) -> Iterator[tuple[int, int, int, int, int, int]]:
        """Part of the frame, cut where the texture wraps: each corner on the frame and in the texture, and size."""
        (width, height), (corner_x, corner_y) = self._wrapped.size, self._corner
        for top, y, down in _spans(part[1], part[3], corner_y, height):
            for left, x, across in _spans(part[0], part[2], corner_x, width):
                yield left, top, x, y, across, down


def _spans(start: int, end: int, shift: int, side: int) -> list[tuple[int, int, int]]:
    seam = side - shift
    cuts = [(start, seam), (seam, end)] if start < seam < end else [(start, end)]
    return [(first, (first + shift) % side, last - first) for first, last in cuts]


def _cost(changes: Changes) -> int:
    return sum(
        (right - left) * (bottom - top) + _PIXELS_TO_A_CALL for left, top, right, bottom in changes.parts
    )
