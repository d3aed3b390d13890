"""Plain data that entities carry."""
