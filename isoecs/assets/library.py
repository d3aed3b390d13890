"""Images by name."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from isoecs.arrays import Array
from isoecs.errors import ContentError, InvalidValueError, NotFoundError, unknown

from .atlas import Atlas
from .cache import ImageCache
from .decoding import DEPTH_RANGE, read_image, read_size
from .files import PathLike
from .folders import art_files
from .image import (
    Anchor,
    Bounds,
    Box,
    Image,
    ImageInfo,
    check_size,
    checked_anchor,
    checked_box,
    content_bounds,
    to_bytes,
)
from .layouts import Layout, grid_layout, json_layout
from .sheet import DEFAULT_DURATION, Sheet

DEFAULT_BUDGET = 256 * 2**20


@dataclass(eq=False)
class _Entry:
    load: Callable[[], Image]
    reloadable: bool = True
    """Otherwise `load` is called for every use, and the cache is left out of it."""
    describe: Callable[[], ImageInfo] | None = None
    """Gives `info`, where that does not follow from the image alone."""
    info: ImageInfo | None = None
    sketch: Callable[[], ImageInfo] | None = None
    bounds: Bounds | None = None
    page: Atlas | None = None
    decode: Callable[[], Image] | None = None
    """Reads its file, or that of its page, and may do so on any thread."""


class Assets:
    """All of a game's images. Those from files load on first use, and unload when memory is short."""

    def __init__(self, budget: int = DEFAULT_BUDGET) -> None:
        self.replaced: list[str] = []
        """Grows by an image's name whenever that image is replaced."""
        self._entries: dict[str, _Entry] = {}
        self._atlases: dict[str, Atlas] = {}
        self._cache = ImageCache(0)
        self._is_shared = False
        self.budget = budget

    @property
    def budget(self) -> int:
        """The bytes that images which can be loaded again, and the renderer's copies of all images, may take up."""
        return self._budget

    @budget.setter
    def budget(self, budget: int) -> None:
        if not budget >= 0:
            raise InvalidValueError(f"the image budget must be 0 bytes or more, not {budget!r}")
        self._budget, self._cache.budget = budget, budget // 2 if self._is_shared else budget
        self._cache.trim()

    @property
    def loaded_bytes(self) -> int:
        """How much of the budget the images themselves take up."""
        return self._cache.nbytes

    def set_aside(self) -> int:
        """From now on, leave half of the budget to the renderer. Returns how many bytes that is."""
        if not self._is_shared:
            self._is_shared, self.budget = True, self._budget
        return self._budget // 2

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def add_image(
        self,
        name: str,
        rgba: ArrayLike | Image,
        anchor: Anchor | None = None,
        *,
        box: Box | None = None,
        depth: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        emissive: ArrayLike | None = None,
    ) -> None:
        """Keep a copy of H x W x 4 uint8 pixels, straight alpha, or of an `Image`, which explains the rest.

        Normals may also be floats, -1..1, and `emissive` bools or shares.
        """
        if isinstance(rgba, Image):
            anchor, box = rgba.anchor if anchor is None else anchor, rgba.box if box is None else box
            depth = rgba.depth if depth is None else depth
            normals = rgba.normals if normals is None else normals
            emissive = rgba.emissive if emissive is None else emissive
            rgba = rgba.pixels
        with _naming(name):
            image = Image(
                np.array(rgba, order="C"),
                anchor,
                box,
                None if depth is None else np.array(depth, np.float32, order="C"),
                None if normals is None else _as_bytes("normals", normals, least=-1),
                None if emissive is None else _as_bytes("emissive", emissive, least=0),
            )
        self._add(name, _Entry(lambda: image, reloadable=False))

    def add_source(
        self,
        name: str,
        size: tuple[int, int],
        load: Callable[[], Image],
        *,
        anchor: Anchor | None = None,
        box: Box | None = None,
        content: Bounds | None = None,
        keep: bool = True,
    ) -> None:
        """Add an image of this width and height that `load` makes on first use, and again after an unload.

        `content` states its bounds, so that it can be placed without being loaded. One that is quickly made
        needs no `keep`, and then takes no room but the renderer's copy.
        """
        with _naming(name):
            width, height = size
            check_size(width, height)
            anchor, box = checked_anchor(anchor), checked_box(box)

        def load_checked() -> Image:
            image = load()
            if image.size != (width, height):
                raise ContentError(
                    f'image "{name}": its size is {image.size}, not {(width, height)} as stated'
                )
            return (
                replace(image, anchor=anchor or image.anchor, box=box or image.box)
                if anchor or box
                else image
            )

        rough = ImageInfo((width, height), anchor, box, content or (0, 0, width, height))
        # Without a stated anchor and box, the image itself may bring them.
        sketch = (lambda: rough) if anchor and box else None
        self._add(
            name, _Entry(load_checked, keep, info=content and rough, sketch=sketch, bounds=rough.content)
        )

    def add_file(
        self,
        name: str,
        path: PathLike,
        *,
        anchor: Anchor | None = None,
        box: Box | None = None,
        depth_range: tuple[float, float] = DEPTH_RANGE,
    ) -> None:
        """Add an image file, or the JSON file of a sheet. `anchor` and `box` take the place of the file's."""
        path = Path(path).absolute()
        if path.suffix.lower() == ".json":
            self._add_sheet(json_layout(name, path, None), anchor, box)
        else:
            size = read_size(path)
            self.add_source(name, size, lambda: read_image(path, depth_range), anchor=anchor, box=box)
            entry, whole = self._entries[name], _whole(size, checked_anchor(anchor), checked_box(box))
            entry.sketch, entry.decode = lambda: whole, entry.load

    def add_grid(
        self,
        name: str,
        path: PathLike,
        frame: tuple[int, int],
        *,
        margin: int = 0,
        spacing: int = 0,
        duration: float = DEFAULT_DURATION,
        tags: Mapping[str, Iterable[int]] | None = None,
        anchor: Anchor | None = None,
        box: Box | None = None,
    ) -> None:
        """Add a sheet whose frames, each of the size `frame`, are numbered along its rows from 0."""
        path = Path(path).absolute()
        layout = grid_layout(name, path, read_size(path), frame, margin, spacing, duration, tags or {})
        self._add_sheet(layout, anchor, box)

    def add_folder(self, path: PathLike) -> None:
        """Add every image and sheet in a folder and below, by its path there without the suffix.

        The file's bare name works too, unless two files share it. Nothing outside the folder is read.
        """
        folder = Path(path).absolute()
        for names, art in art_files(folder):
            self.add_found(names, art, folder)

    def add_found(self, names: Sequence[str], art: Path | Layout, folder: Path) -> None:
        """Add an image or a sheet from a folder, under several names. A sheet's own name comes first."""
        if isinstance(art, Layout):
            self._add_sheet(art, within=folder)
        else:
            sketch = functools.cache(lambda: _whole(read_size(art)))
            decode = functools.partial(read_image, art, within=folder)
            self._add(names[0], _Entry(decode, sketch=sketch, decode=decode))
        for alias in names[1:]:
            self._add_alias(alias, names[0])

    def preload(self, names: Iterable[str]) -> None:
        """Start reading these images' or sheets' files on another thread, so that their first use need not."""
        entries = [self._entry(name) for name in names]
        self._cache.preload(
            {each.page or each: each.decode for each in entries if each.decode and each.reloadable}
        )

    def hold(self, name: str) -> None:
        """Stop reading an image or sheet from a file that has gone bad. What was not loaded shows as magenta."""
        for each in self._atlases[name].cuts if name in self._atlases else [name]:
            entry = self._entry(each)
            try:
                image = self.image(each)
                self.info(each)
            except ContentError:
                width, height = entry.info.size if entry.info else (32, 32)
                image = Image(np.full((height, width, 4), (255, 0, 255, 255), np.uint8))
                entry.describe = entry.sketch = None
            entry.load, entry.reloadable = itertools.repeat(image).__next__, False

    def sheet(self, name: str) -> Sheet:
        if name not in self._atlases:
            raise NotFoundError(unknown("sheet", name, self._atlases))
        return self._atlases[name].sheet

    def image(self, name: str) -> Image:
        entry = self._entry(name)
        return self._cache.get(entry, entry.load) if entry.reloadable else entry.load()

    def info(self, name: str) -> ImageInfo:
        """An image's size, anchor, box and bounds. They are found once and outlast an unload."""
        entry = self._entry(name)
        if entry.info is None and entry.describe:
            entry.info = entry.describe()
        if entry.info is None:
            image = self.image(name)
            entry.info = ImageInfo(image.size, image.anchor, image.box, content_bounds(image.pixels))
        return entry.info

    def sketch(self, name: str) -> ImageInfo:
        """As `info`, but from a file's header where that will do: the bounds may then be the whole image."""
        entry = self._entry(name)
        return entry.sketch() if entry.sketch else self.info(name)

    def bounds(self, name: str) -> Bounds:
        """A rectangle that holds all of an image's pixels, found with as little reading as may be."""
        return self._entry(name).bounds or self.sketch(name).content

    def touch(self, names: Iterable[str]) -> None:
        """Note that these images were just drawn, so that they are the last to unload."""
        entries = filter(None, map(self._entries.get, names))
        self._cache.touch(key for entry in entries for key in (entry.page, entry))

    def _add(self, name: str, entry: _Entry) -> None:
        if not isinstance(name, str) or not name:
            raise InvalidValueError(f"an image's name must be some text, not {name!r}")
        if name in self._entries:
            self._cache.drop(self._entries[name])
            self._cache.drop(self._atlases.pop(name, None))
            self.replaced.append(name)
        self._entries[name] = entry

    def _add_sheet(
        self, layout: Layout, anchor: Anchor | None = None, box: Box | None = None, within: Path | None = None
    ) -> None:
        sheet, size = layout.sheet, layout.page_size()
        with _naming(sheet.name):
            anchor, box = checked_anchor(anchor), checked_box(box)
        cuts = {name: cut._replace(anchor=anchor) if anchor else cut for name, cut in layout.cuts.items()}

        decode = functools.partial(read_image, layout.image, layout.depth_range, within)

        def read_page() -> Image:
            page = self._cache.get(atlas, decode)
            if page.size != size:
                raise ContentError(f"{layout.image}: its size has changed from {size} to {page.size}")
            return page

        atlas: Atlas = Atlas(sheet, cuts, read_page, box or layout.box)
        for name, cut in cuts.items():
            load, describe = functools.partial(atlas.image, name), functools.partial(atlas.info, name)
            sketch = functools.partial(_whole, cut.size, cut.anchor, atlas.box)
            self._add(name, _Entry(load, describe=describe, sketch=sketch, page=atlas, decode=decode))
        self._add(sheet.name, self._entries[sheet.frames[0]])
        self._atlases[sheet.name] = atlas

    def _add_alias(self, alias: str, name: str) -> None:
        self._add(alias, self._entries[name])
        if atlas := self._atlases.get(name):
            self._atlases[alias] = atlas
            for image in atlas.cuts:
                self._add(alias + image.removeprefix(name), self._entries[image])

    def _entry(self, name: str) -> _Entry:
        if name not in self._entries:
            raise NotFoundError(unknown("image", name, self._entries))
        return self._entries[name]


def _whole(size: tuple[int, int], anchor: Anchor | None = None, box: Box | None = None) -> ImageInfo:
    return ImageInfo(size, anchor, box, (0, 0, *size))


@contextlib.contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise InvalidValueError(f'image "{name}": {error}') from None


def _as_bytes(what: str, values: ArrayLike, least: int) -> Array:
    """Copy a map as uint8: floats and bools, which run from `least` to 1, are stretched to 0..255."""
    array = np.array(values, order="C")
    if array.dtype.kind not in "fb":
        return array
    shares = (array.astype(np.float32) - least) / (1 - least)
    if (wild := array[~(np.abs(shares - 0.5) <= 0.501)]).size:
        raise InvalidValueError(f"{what} given as floats must be from {least} to 1, not {wild[0]}")
    return to_bytes(shares)
