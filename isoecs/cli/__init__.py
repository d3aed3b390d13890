"""The isoecs command."""
