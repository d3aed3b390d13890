"""Entities, components, events and the schedule."""

from isoecs.ecs.component import Component
from isoecs.ecs.fields import Convert, Range
from isoecs.ecs.rows import ENTITY_LIMIT
from isoecs.ecs.schedule import STAGES, Schedule, System
from isoecs.ecs.table import Table, Watcher
from isoecs.ecs.world import World

__all__ = [
    "ENTITY_LIMIT",
    "STAGES",
    "Component",
    "Convert",
    "Range",
    "Schedule",
    "System",
    "Table",
    "Watcher",
    "World",
]
