"""A file to read, on disk or in memory."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Source:
    """`name` is what messages call the file; `content` is its path, or the bytes of an upload."""

    name: str
    content: Path | bytes = field(repr=False)
