"""From files to a cohort: recognise each by its content, read it, and join them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ..cohort import Cohort
from ..errors import InputError
from ..progress import Progress, silent
from . import bcf, limits
from .archives import expand
from .clinical import read_clinical
from .columns import listed
from .gene_copy_number import read_long_copy_number
from .join import join
from .maf import REQUIRED, read_mutation_table
from .matrices import is_matrix, read_matrix
from .options import ReadOptions
from .part import Part
from .segments import is_segments, read_segments
from .source import Readable, Source, Unrecognised, as_source, first_bytes
from .spectra import is_spectra, read_spectra
from .study import Study, read_study
from .table import Table
from .vcf import read_vcf
from .vcf_header import Header, read_header

# Files are read in this order, since later ones lean on the build and the sample names of earlier ones.
_ORDER = ("vcf", "mutations", "spectra", "segments", "long copy number", "clinical", "matrix", "unknown")
_DATA_NAME = re.compile(r"(?i)\.(vcf|bcf|maf|seg|cns)(\.b?gz)?$")
_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class Recognised:
    """A file whose header has been read. `reader` is one of `_ORDER`."""

    source: Source
    reader: str
    head: Header | Table
    is_bcf: bool = False


def recognise(source: Source, options: ReadOptions = _DEFAULTS) -> Recognised:
    """Tell from a file's first lines what it holds."""
    is_bcf = first_bytes(source, len(bcf.MAGIC)) == bcf.MAGIC
    source = bcf.as_vcf(source) if is_bcf else source
    if header := read_header(source):
        return Recognised(source, "vcf", header, is_bcf)
    table = Table(source, options.columns)
    return Recognised(source, _reader_for(table), table)


def _reader_for(table: Table) -> str:
    has = table.columns.has
    if has(*REQUIRED) or table.layout.headerless:
        return "mutations"
    if is_segments(table):
        return "segments"
    if is_spectra(table):
        return "spectra"
    if has("sample", "gene", "value"):
        return "long copy number"
    if is_matrix(table):
        return "matrix"
    if sum(map(has, REQUIRED)) >= 3 or has("ref", "alt"):
        return "mutations"  # whose reader asks for the columns that it lacks
    is_by_event = has("chrom") or has("gene")
    return "clinical" if (has("sample") or has("patient")) and not is_by_event and len(table.names) > 1 else "unknown"


def load_cohort(
    files: Iterable[Readable] | Readable,
    *,
    options: ReadOptions = _DEFAULTS,
    skip_bad: bool = False,
    progress: Progress = silent,
) -> Cohort:
    """Read files, folders and archives, and join what they hold on sample.

    A file that cannot be read raises `InputError`, or with `skip_bad` is listed in the cohort's `failures`.
    A file of no known kind in a folder or archive is skipped with a note.
    """
    given = [as_source(file) for file in ([files] if isinstance(files, Readable) else files)]
    failures: list[str] = []
    skipped: list[str] = []
    explicit = {source.content for source in given if "/" not in source.name}

    def fail(source: Source | None, error: InputError) -> None:
        in_folder = source and "/" in source.name and source.content not in explicit
        if source and in_folder and isinstance(error, Unrecognised) and not _DATA_NAME.search(source.name):
            skipped.append(source.place.name)
        elif skip_bad:
            failures.append(str(error))
        else:
            raise error

    progress(0, "Opening the files")
    sources = expand(given, on_error=failures.append if skip_bad else None)
    study = read_study(sources)
    recognised = []
    for source in sources:
        try:
            if source.name in study.unused:
                skipped.append(source.place.name)
            else:
                recognised.append(recognise(source, options))
        except InputError as error:
            fail(source, error)
    _check_overrides(recognised, options)
    recognised.sort(key=lambda file: (_ORDER.index(file.reader), _is_derived(file)))
    parts: list[Part] = []
    notes: list[str] = []
    done, total = 0, sum(file.source.size for file in recognised) or 1
    for file in recognised:
        progress(0.95 * done / total, f"Reading {file.source.name}")
        done += file.source.size
        try:
            part = _read(file, options, study, parts)
        except InputError as error:
            fail(file.source, error)
            continue
        if rival := _same_measurement(part, parts):
            notes.append(
                f"{part.source.name} was not used: {rival.source.name} holds the same kind of data for its samples."
            )
        else:
            parts.append(part)
    if skipped:
        notes.append(f"Skipped, as holding no data that TumorLens reads: {listed(skipped, 30)}.")
    if not parts and not failures:
        names = listed(source.name for source in given) or "the input"
        fail(None, InputError(f"There is no data in {names}. Give a VCF, a MAF, a SEG, a matrix or a clinical table."))
    progress(0.95, "Joining the files")
    cohort = join(parts, notes, failures)
    limits.check("The cohort", len(cohort.samples), limits.SAMPLES, "samples")
    return cohort


def _read(file: Recognised, options: ReadOptions, study: Study, earlier: list[Part]) -> Part:
    source, table = file.source, file.head
    if isinstance(table, Header):
        return read_vcf(source, table, options, "BCF" if file.is_bcf else "VCF")
    if file.reader == "mutations":
        return read_mutation_table(table, options, study.sequenced.pop(str(source.place.parent), ()))
    if file.reader == "spectra":
        return read_spectra(table)
    if file.reader == "segments":
        builds = {part.build for part in earlier if part.kind == "mutations" and part.build}
        return read_segments(table, options, builds.pop() if len(builds) == 1 else None)
    if file.reader == "long copy number":
        return read_long_copy_number(table, options)
    known = {name for part in earlier for name in part.samples}
    if file.reader == "matrix":
        return read_matrix(table, options, known, study.kinds.get(source.name))
    if table.columns.has("chrom") or table.columns.has("gene"):
        raise Unrecognised(
            f"{source.name} has a row for each gene or place, but not the columns of mutations (chromosome, position, "
            f"ref, alt) or of segments (chromosome, start, end, log2). Its columns are {listed(table.names, 12)}. "
            "Map them under Reading options, or with --column ROLE=NAME."
        )
    return read_clinical(table, known)


def _is_derived(file: Recognised) -> bool:
    """Studies publish one measurement in several forms. The plainest is read first, and so is the one used."""
    return file.reader == "matrix" and bool(re.search("(?i)z.?score|broad_|focal_", file.source.place.name))


def _same_measurement(part: Part, earlier: list[Part]) -> Part | None:
    if part.kind not in ("expression", "gene_copy_number") or len(part.samples) < 2:
        return None
    return next((old for old in earlier if old.kind == part.kind and set(part.samples) <= set(old.samples)), None)


def _check_overrides(files: list[Recognised], options: ReadOptions) -> None:
    """An override that names no column of any file is a slip, and must not pass for having been applied."""
    headers = [file.head for file in files if isinstance(file.head, Header)]
    if options.tumour:
        columns = [name for header in headers for name in header.samples]
        names = {*columns, *(header.real_name(name) for header in headers for name in header.samples[:8])}
        if absent := [name for name in options.tumour if name not in names]:
            remedy = f"Choose among: {listed(dict.fromkeys(columns), 10)}." if columns else "Leave it unset."
            raise InputError(f"No VCF has a sample column '{absent[0]}' to take as the tumour. {remedy}")
    tables = [file.head for file in files if isinstance(file.head, Table)]
    for role, name in options.columns:
        if not any(role in table.columns.mapped for table in tables):
            present = listed(dict.fromkeys(column for table in tables for column in table.names), 20)
            raise InputError(f"No table has a column '{name}' to take as {role}. Their columns are: {present}.")
