"""Tools for testing a game without a display."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from isoecs.testing.aiming import Cell
    from isoecs.testing.driver import Driver
    from isoecs.testing.snapshots import Snapshots

__all__ = ["Cell", "Driver", "Snapshots"]

_HOMES = {"Cell": "aiming", "Driver": "driver", "Snapshots": "snapshots"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import on first use: every test run loads the plugin, and with it this package."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
