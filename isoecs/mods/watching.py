"""Noticing edits to content, at no cost to a frame."""

import threading
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path

from isoecs.mods.archives import is_litter

_QUIET = 40  # milliseconds without a write, after which a save is taken to be whole


class Watcher:
    def __init__(self, folders: Iterable[Path]) -> None:
        import watchfiles

        self._edited, stop = threading.Event(), threading.Event()
        batches = watchfiles.watch(
            *folders,
            watch_filter=lambda _, path: not is_litter(Path(path).name),
            step=_QUIET,
            stop_event=stop,
            rust_timeout=1,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        if next(batches):  # the watch begins here, so that no later edit is missed
            self._edited.set()
        thread = threading.Thread(target=_relay, args=(batches, self._edited), name="content", daemon=True)
        thread.start()
        self.close = weakref.finalize(self, _end, thread, stop)
        """Also called at exit, when a thread that is still inside the watch would abort the process."""

    def take_edits(self) -> bool:
        """Whether files have changed since the last call."""
        if is_edited := self._edited.is_set():
            self._edited.clear()
        return is_edited


def _relay(batches: Iterator[object], edited: threading.Event) -> None:
    for changes in batches:
        if changes:
            edited.set()


def _end(thread: threading.Thread, stop: threading.Event) -> None:
    stop.set()
    if thread is not threading.current_thread():
        thread.join()
