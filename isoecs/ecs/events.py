"""Events: any object, delivered at once to the handlers of its type."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from isoecs.errors import InvalidValueError

Event = TypeVar("Event")


@dataclass(eq=False)
class _Subscription:
    kind: type
    handler: Callable[[Any], object]
    active: bool = True


class Events:
    """The part of a World that delivers events. Unlike esper's, handlers are ordered and kept alive."""

    def __init__(self) -> None:
        self._subscriptions: list[_Subscription] = []
        self._audiences: dict[type, list[_Subscription]] = {}

    def on(self, kind: type[Event], handler: Callable[[Event], object]) -> Callable[[], None]:
        """Call `handler(event)` for each event of this type or a subclass. Call the result to stop."""
        if not isinstance(kind, type) or not callable(handler):
            raise InvalidValueError(f"on() takes a type of event and a function, not {kind!r}, {handler!r}")
        subscription = _Subscription(kind, handler)
        self._subscriptions.append(subscription)
        self._audiences.clear()
        return lambda: self._cancel(subscription)

    def off(self, kind: type[Event], handler: Callable[[Event], object]) -> None:
        """Undo `on(kind, handler)`. Does nothing if the handler is not subscribed."""
        for subscription in list(self._subscriptions):
            if subscription.kind is kind and subscription.handler == handler:
                self._cancel(subscription)

    def is_heard(self, kind: type) -> bool:
        """Whether an event of this type would reach any handler. One that is dear to make can be left out."""
        return any(issubclass(kind, each.kind) for each in self._subscriptions)

    def emit(self, event: object) -> None:
        """Call the event's handlers now, in the order in which they subscribed."""
        audience = self._audiences.get(type(event))
        if audience is None:
            if isinstance(event, type):
                raise InvalidValueError(f"emit an instance, such as {event.__name__}(...), not the class")
            audience = [each for each in self._subscriptions if isinstance(event, each.kind)]
            self._audiences[type(event)] = audience
        for subscription in audience:
            if subscription.active:
                subscription.handler(event)

    def _cancel(self, subscription: _Subscription) -> None:
        if subscription.active:
            subscription.active = False
            self._subscriptions.remove(subscription)
            self._audiences.clear()
