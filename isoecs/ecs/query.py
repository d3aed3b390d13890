"""The answer to a query, kept up to date as entities change."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from isoecs.ecs.context import Record

Match = tuple[int, tuple[Any, ...]]


class Query:
    """The entities that have all of `kinds`.

    esper works each query out afresh after any change, in set order. This one is patched, and goes by id.
    """

    def __init__(self, kinds: tuple[type, ...]) -> None:
        self.kinds = kinds
        self.matches: dict[int, Match] = {}
        self.next_entity = 1
        """Entities from this id on have yet to be considered."""
        self._order: list[int] = []
        self._pick = itemgetter(*kinds) if len(kinds) > 1 else lambda record: (record[kinds[0]],)

    def consider(self, record: Record) -> None:
        """Take in an entity that is new, or has a new component, if it matches."""
        try:
            components = self._pick(record)
        except KeyError:
            return
        self.matches[record.entity] = (record.entity, components)
        self._order = []

    def __iter__(self) -> Iterator[Match]:
        if len(self._order) != len(self.matches):
            self._order = sorted(self.matches)
        # Each match is looked up as its turn comes, so one that has gone meanwhile is skipped.
        return filter(None, map(self.matches.get, self._order))
