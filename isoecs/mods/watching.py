"""Noticing edits to content, with no thread of our own."""

import time
from collections.abc import Iterable
from pathlib import Path

from isoecs.mods.archives import is_litter

_INTERVAL = 0.06  # seconds between looks, each of which waits a millisecond


class Watcher:
    def __init__(self, folders: Iterable[Path]) -> None:
        import watchfiles

        self._changes = watchfiles.watch(
            *folders,
            watch_filter=lambda _, path: not is_litter(Path(path).name),
            debounce=10,
            step=1,
            rust_timeout=1,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        self._is_stirred = bool(next(self._changes))  # which is when the watch begins
        self._next_look = 0.0

    def has_settled_edits(self) -> bool:
        """True once files have changed and then been left alone, for a save may take several writes."""
        if (now := time.monotonic()) < self._next_look:
            return False
        self._next_look = now + _INTERVAL
        was_stirred, self._is_stirred = self._is_stirred, bool(next(self._changes))
        return was_stirred and not self._is_stirred

    def close(self) -> None:
        self._changes.close()
