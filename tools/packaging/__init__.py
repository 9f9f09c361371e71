"""What it takes to ship entworld, and games that are made with it."""

from pathlib import Path


def hook_folders() -> list[str]:
    """PyInstaller asks for these through an entry point."""
    return [str(Path(__file__).parent)]
