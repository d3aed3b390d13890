"""Images by name."""

from .files import read_pixels, read_size
from .image import Image, ImageInfo
from .library import Assets

__all__ = ["Assets", "Image", "ImageInfo", "read_pixels", "read_size"]
