"""Putting a frame on the screen: one upload and one blit, with no shaders."""

import ctypes

import numpy as np
from pyglet import gl

from isoecs.arrays import Pixels
from isoecs.errors import InvalidValueError
from isoecs.platform.scaling import Viewport


class Presenter:
    """Owns a texture in the current GL context, which frees it on closing."""

    def __init__(self) -> None:
        self._texture, self._framebuffer = gl.GLuint(), gl.GLuint()
        self._size = (0, 0)
        gl.glGenTextures(1, ctypes.byref(self._texture))
        gl.glGenFramebuffers(1, ctypes.byref(self._framebuffer))

    def present(self, frame: Pixels, view: Viewport) -> None:
        self._upload(frame)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, 0)
        if (view.width, view.height) != view.window:
            gl.glClearColor(0, 0, 0, 1)
            gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        top = view.window[1] - view.top  # GL counts rows upward, so the blit also flips
        gl.glBlitFramebuffer(
            *(0, 0, *view.frame),
            *(view.left, top, view.left + view.width, top - view.height),
            gl.GL_COLOR_BUFFER_BIT,
            gl.GL_NEAREST if view.is_sharp else gl.GL_LINEAR,
        )

    def _upload(self, frame: Pixels) -> None:
        if frame.ndim != 3 or frame.shape[2] != 4 or frame.dtype != np.uint8:
            raise InvalidValueError(f"a frame must be H x W x 4 uint8, not {frame.shape} {frame.dtype}")
        height, width, _ = frame.shape
        if frame.strides[1:] != (4, 1) or frame.strides[0] < 4 * width or frame.strides[0] % 4:
            frame = frame.copy()
        layout = (gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._texture)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._framebuffer)
        if self._size != (width, height):
            self._size = (width, height)
            gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA8, width, height, 0, *layout, None)
            gl.glFramebufferTexture2D(
                gl.GL_READ_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D, self._texture, 0
            )
        gl.glPixelStorei(gl.GL_UNPACK_ROW_LENGTH, frame.strides[0] // 4)
        gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, 0, 0, width, height, *layout, frame.ctypes.data)
