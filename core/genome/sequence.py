"""A reference sequence on this machine, as FASTA or 2bit."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import InputError
from .chromosomes import BUILDS, chromosome_codes, chromosome_lengths

_TWO_BIT_MAGIC = (b"\x43\x27\x41\x1a", b"\x1a\x41\x27\x43")


@dataclass(frozen=True)
class Sequence:
    """An open reference. `contigs` gives the file's name for each chromosome code that it holds."""

    build: str
    contigs: dict[int, str]
    fetch: Callable[[str, int, int], str]  # 0-based, half-open

    def trinucleotides(self, chrom: np.ndarray, pos: np.ndarray) -> np.ndarray:
        """The three bases around each 1-based position; "NNN" where the file lacks them."""
        bases = np.full(len(pos), "NNN")
        for code, contig in self.contigs.items():
            rows = np.flatnonzero((chrom == code) & (pos > 1) & (pos < chromosome_lengths(self.build)[code]))
            rows = rows[np.argsort(pos[rows])]
            bases[rows] = [self.fetch(contig, at - 2, at + 1).upper() for at in pos[rows].tolist()]
        return bases


@contextmanager
def open_sequence(path: Path) -> Iterator[Sequence]:
    """Open a 2bit, or a plain or bgzipped FASTA, and tell its build from its chromosomes' lengths."""
    try:
        with path.open("rb") as file:
            is_two_bit = file.read(4) in _TWO_BIT_MAGIC
        with (_two_bit if is_two_bit else _fasta)(path) as (lengths, fetch):
            named = {
                int(code): name for code, name in zip(chromosome_codes(lengths), lengths, strict=True) if code >= 0
            }
            for build in BUILDS:
                if named and all(lengths[name] == chromosome_lengths(build)[code] for code, name in named.items()):
                    yield Sequence(build, named, fetch)
                    return
    except (OSError, RuntimeError) as error:
        raise InputError(
            f"Cannot read the genome {path}: {error}. Give a 2bit file, or a FASTA that is plain or made by bgzip."
        ) from error
    raise InputError(
        f"The chromosomes in {path.name} have the lengths of neither GRCh37 nor GRCh38. Give one of those."
    )


@contextmanager
def _two_bit(path: Path) -> Iterator[tuple[dict[str, int], Callable[[str, int, int], str]]]:
    import py2bit

    with closing(py2bit.open(str(path))) as file:
        yield file.chroms(), file.sequence


@contextmanager
def _fasta(path: Path) -> Iterator[tuple[dict[str, int], Callable[[str, int, int], str]]]:
    import pysam

    # htslib writes a missing index beside the file. A link lets it do so when the folder is read-only.
    with tempfile.TemporaryDirectory() as folder:
        opened = path.absolute()
        if not (Path(f"{path}.fai").exists() or os.access(path.parent, os.W_OK)):
            opened = Path(folder) / path.name
            opened.symlink_to(path.resolve())
        with pysam.FastaFile(str(opened)) as file:
            yield dict(zip(file.references, file.lengths, strict=True)), file.fetch
