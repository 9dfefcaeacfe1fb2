"""The command line."""

from podium.cli.app import main

__all__ = ["main"]
