"""The answer to a query, kept up to date as entities change."""

import weakref
from collections.abc import Iterator, Mapping
from itertools import islice
from operator import itemgetter
from typing import Any

Match = tuple[int, tuple[Any, ...]]


class Listing(list[Match | None]):
    """Matches, with None where one has gone, so that a loop over them skips it."""

    __slots__ = ("__weakref__", "places")
    places: dict[int, int]
    """Where each entity's match is."""


class Query:
    """The entities that have all of `kinds`.

    esper works each query out afresh after any change, in set order. This one is patched, and goes by id.
    """

    def __init__(self, kinds: tuple[type, ...]) -> None:
        self.kinds = kinds
        self.batches_seen = 0
        """Entities from later batches may match, but be dormant."""
        self._pick = itemgetter(*kinds) if len(kinds) > 1 else lambda record: (record[kinds[0]],)
        self.places: dict[int, int] = {}
        self._listing = Listing()
        self._listing.places = self.places
        self._retired: list[weakref.ref[Listing]] = []  # those that unfinished loops still go through
        self._newest, self._is_sorted = 0, True

    def admit(self, entity: int, record: Mapping[type, Any]) -> None:
        """Take in an entity that has begun to match."""
        listing, places = self._listing, self.places
        places[entity] = place = len(listing)
        listing.append((entity, self._pick(record)))
        if entity > self._newest:
            self._newest = entity
        else:
            self._is_sorted = False
        if place > 2 * len(places) + 64:
            self._tidy()

    def renew(self, entity: int, record: Mapping[type, Any]) -> None:
        """Follow the replacement of a component."""
        self._listing[self.places[entity]] = match = entity, self._pick(record)
        self._tell_retired(entity, match)

    def drop(self, entity: int) -> None:
        self._listing[self.places.pop(entity)] = None
        if self._retired:
            self._tell_retired(entity, None)

    def __iter__(self) -> Iterator[Match]:
        if not self._is_sorted or len(self._listing) > 2 * len(self.places) + 64:
            self._tidy()
        return filter(None, islice(self._listing, len(self._listing)))

    def _tidy(self) -> None:
        """Close the gaps and put the matches in order, in a new listing."""
        matches, old = sorted(filter(None, self._listing), key=itemgetter(0)), weakref.ref(self._listing)
        self._listing, self._is_sorted = Listing(matches), True
        self._listing.places = self.places = {match[0]: place for place, match in enumerate(matches)}
        self._retired = [each for each in (*self._retired, old) if each() is not None]

    def _tell_retired(self, entity: int, match: Match | None) -> None:
        for each in tuple(self._retired):
            if (listing := each()) is None:
                self._retired.remove(each)
            elif entity in listing.places:
                listing[listing.places[entity] if match else listing.places.pop(entity)] = match
