"""The processors that run each tick and each frame."""
