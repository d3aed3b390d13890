"""Ordering what each view shows."""

from .base import RenderSystem


class SortSystem(RenderSystem):
    """From each view's `items` to their `order`, front to back."""

    name = "sort"

    def process(self, dt: float) -> None:
        for view in self.renderer.views_to_paint:
            view.sort()
