"""Images by name."""

from .decoding import read_pixels, read_size
from .image import Image, ImageInfo
from .library import Assets
from .sheet import Sheet, Tag

__all__ = ["Assets", "Image", "ImageInfo", "Sheet", "Tag", "read_pixels", "read_size"]
