"""Keeping what can be loaded again within a budget of memory."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor

from .image import Image


class ImageCache:
    """Drops the least recently used images once over budget, but never the last one left."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.nbytes = 0
        self._images: OrderedDict[Hashable, Image] = OrderedDict()
        self._coming: dict[Hashable, Future[Image]] = {}

    def get(self, key: Hashable, load: Callable[[], Image]) -> Image:
        if (image := self._images.get(key)) is None:
            coming = self._coming.pop(key, None)
            image = self._images[key] = load() if coming is None or coming.cancel() else coming.result()
            self.nbytes += image.nbytes
            self.trim()
        else:
            self._images.move_to_end(key)
        return image

    def preload(self, loaders: Mapping[Hashable, Callable[[], Image]]) -> None:
        """Load in turn on another thread. Each counts, or raises, only once it is asked for."""
        pool = ThreadPoolExecutor(1, "preload")
        for key, load in loaders.items():
            if key not in self._images and key not in self._coming:
                self._coming[key] = pool.submit(load)
        pool.shutdown(wait=False)

    def touch(self, keys: Iterable[Hashable]) -> None:
        for key in keys:
            if key in self._images:
                self._images.move_to_end(key)

    def drop(self, key: Hashable) -> None:
        self._coming.pop(key, None)
        if key in self._images:
            self.nbytes -= self._images.pop(key).nbytes

    def trim(self) -> None:
        while self.nbytes > self.budget and len(self._images) > 1:
            self.drop(next(iter(self._images)))
