"""Files in, tables out."""

from .source import Source

__all__ = ["Source"]
