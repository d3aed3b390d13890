"""Entities, components, events and the schedule."""
