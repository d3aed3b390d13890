"""What PyInstaller needs to know about isoecs. It finds this by itself, through an entry point."""

from pathlib import Path


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]
