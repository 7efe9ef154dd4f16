"""VCFs from any somatic caller, parsed a block of records at a time."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from . import cells, limits
from .columns import listed
from .effects import effect_code, worst_effects
from .filters import failing
from .germline import objection
from .mutations import finish_mutations
from .options import ReadOptions
from .part import Part, is_placeholder
from .source import SIMULATED_MARK, Source, body_blocks
from .table import CATEGORY, parse_block
from .vcf_fields import Genotypes, info_value, item, matches, number
from .vcf_header import FIXED, Header, choose_tumours

# Callers that let inherited variants PASS: the field that must be there, and what marks a record as not somatic.
_NOT_SOMATIC = {
    "SS": r"(^|;)SS=([0135]|Germline|LOH|Reference)(;|$)",
    "STATUS": r"(^|;)STATUS=(Germline|StrongLOH|LikelyLOH|AFDiff|Deletion)(;|$)",
}
_POPULATION = ("gnomAD_AF", "gnomADg_AF", "gnomADe_AF", "1000genomes_AF", "ExAC_AF", "POP_AF")
_IN_NORMAL = 0.2
_FEWEST_READS = 2


def read_vcf(source: Source, header: Header, options: ReadOptions, container: str = "VCF") -> Part:
    """One sample for each tumour column, or one named after the file."""
    callers = ", ".join(header.somatic_callers)
    part = Part(source, "mutations", f"{container} ({callers})" if callers else container)
    part.simulated = SIMULATED_MARK in header.text.casefold()
    part.run = " ".join(header.values("cmdline") + header.values("startTime"))
    if any("unfiltered" in status for status in header.values("filtering_status")):
        part.warnings.append(
            "These Mutect2 calls were never filtered, so many are artefacts or germline. Run FilterMutectCalls first."
        )
    blocks = _passing(source, header, options, part)
    first = next(blocks)
    tumours, normals = _choose_columns(first, header, options, part)
    names = [header.real_name(column) for column in tumours]
    if len(names) < 2 and (not names or is_placeholder(names[0])):
        names = [part.name_after_file()]
    elif len(set(names)) < len(names):
        names = tumours
    pieces, count = [], 0
    for rows in chain([first], blocks):
        pieces.append(_calls(rows, header, tumours, normals, part))
        count += len(pieces[-1])
        limits.check(source.name, count, limits.RECORDS, "calls")
    calls = pa.concat_tables(pieces, promote_options="default").unify_dictionaries().to_pandas()
    calls["sample"] = pd.Categorical.from_codes(calls["sample"], pd.Index(names, dtype="str"))
    if header.germline_caller and not options.assume_somatic:
        part.set_samples(names)
        part.object_to_all(objection(source.name, f"it was made by {header.germline_caller}"))
    return finish_mutations(part, calls, options, header.declared_build(), paired=bool(normals))


def _passing(source: Source, header: Header, options: ReadOptions, part: Part) -> Iterator[pa.Table]:
    """Blocks of the records that pass, a row for each alternative allele. There is always at least one block."""
    for rows in _records(source, header, part):
        rows = rows.append_column("record", pa.array(np.arange(len(rows)) + part.records))
        part.records += len(rows)
        unwanted = np.zeros(len(rows), bool)
        if "FILTER" in rows.column_names:
            unwanted = failing(rows["FILTER"].to_pandas(), options.filters, part)
        for field, pattern in _NOT_SOMATIC.items():
            if _has(rows, header, field):
                inherited = matches(rows["INFO"].combine_chunks(), pattern) & ~unwanted
                part.dropped[f"germline or LOH, by the caller's {field}"] += int(inherited.sum())
                unwanted = unwanted | inherited
        yield _one_allele_a_row(rows.filter(~unwanted) if unwanted.any() else rows)


def _records(source: Source, header: Header, part: Part) -> Iterator[pa.Table]:
    names = [*FIXED, *(f"sample {name}" for name in header.samples)][: header.width]
    types = {place: pa.string() for place in range(header.width) if names[place] != "QUAL"}
    types |= {place: CATEGORY for place in types if names[place] in ("CHROM", "REF", "ALT", "FILTER", "FORMAT")}
    block = b""
    for line, block in body_blocks(source, header.lines):
        try:
            rows = parse_block(block, header.width, types)
        except pa.ArrowInvalid:
            rows = None
        if rows is None or any(name[:1] in "#" for name in rows[0].combine_chunks().dictionary.to_pylist()):
            rows = parse_block(_tidy(block, line, header), header.width, types)
        rows = rows.rename_columns([names[place] for place in types])
        where = f"{source.name}, POS" + (f" counting from line {line:,}" if part.records else "")
        yield rows.set_column(1, "POS", pa.array(cells.positions(rows["POS"], where)))
    if not block:
        rows = parse_block(b"\n", header.width, types).rename_columns([names[place] for place in types])
        yield rows.set_column(1, "POS", pa.array([], pa.int64()))
    elif not block.endswith(b"\n"):
        part.warnings.append("The last line has no line end, so the file may be cut off.")


def _tidy(block: bytes, first_line: int, header: Header) -> bytes:
    """The slow way: skips empty lines and comments, and says where a line is wrong."""
    kept = [b""]
    lines = block.split(b"\n")
    for place, line in enumerate(lines):
        where = f"{header.name}, line {first_line + place:,}"
        if line.startswith(b"#CHROM"):
            raise InputError(f"{where}: a second header, so several VCFs were pasted together. Give them one by one.")
        if not line.strip() or line.startswith(b"#"):
            continue
        fields = line.strip().split(b"\t" if b"\t" in line and not header.spaced else None)
        if len(fields) != header.width:
            is_cut = place == len(lines) - 1 and len(fields) < header.width
            remedy = "The file is cut off; copy or download it again." if is_cut else "Mend or remove the line."
            raise InputError(f"{where}: {len(fields)} columns, but the header has {header.width}. {remedy}")
        kept.append(b"\t".join(fields))
    return b"\n".join([*kept, b""])


def _has(rows: pa.Table, header: Header, field: str) -> bool:
    """Whether an INFO field is defined, or is used undefined in the first records."""
    if "INFO" not in rows.column_names:
        return False
    return bool(header.description(field)) or f";{field}=" in ";" + ";".join(rows["INFO"][:20].to_pylist())


def _one_allele_a_row(rows: pa.Table) -> pa.Table:
    alts = rows["ALT"].combine_chunks()
    if not pc.any(pc.match_substring(alts.dictionary, ",")).as_py():
        return rows.append_column("allele", pa.array(np.ones(len(rows), np.int64)))
    alleles = pc.split_pattern(alts.cast(pa.string()), ",")
    parent = alleles.value_parent_indices().to_numpy()
    rows = rows.take(parent).set_column(rows.column_names.index("ALT"), "ALT", alleles.values.dictionary_encode())
    return rows.append_column("allele", pa.array(np.arange(len(parent)) - alleles.offsets.to_numpy()[parent] + 1))


def _genotypes(rows: pa.Table, sample: str) -> Genotypes:
    return Genotypes(rows, f"sample {sample}", rows["allele"].to_numpy())


def _presence(genotypes: Genotypes) -> np.ndarray:
    fraction = genotypes.fraction()
    return np.where(np.isnan(fraction), genotypes.dosage(), fraction)


def _choose_columns(rows: pa.Table, header: Header, options: ReadOptions, part: Part) -> tuple[list[str], list[str]]:
    if not header.samples:
        part.choices["tumour column"] = "none: the file has no sample columns"
        return [], []
    rows = rows.slice(0, 2000)
    tumours, normals, why = choose_tumours(header, options.tumour, lambda name: _presence(_genotypes(rows, name)))
    part.choices["tumour column"] = f"{listed(tumours)} ({why})"
    if len(tumours) == len(normals) == 1 and len(rows) >= 10:
        tumour, normal = (np.nansum(_presence(_genotypes(rows, name))) for name in (*tumours, *normals))
        if normal > 2 * tumour > 0:
            part.warnings.append(f"{normals[0]} shows the variants more than {tumours[0]} does. Are they swapped?")
    return tumours, normals


def _calls(rows: pa.Table, header: Header, tumours: list[str], normals: list[str], part: Part) -> pa.Table:
    """A row for each allele in each tumour that has it."""
    record = rows["record"].to_numpy()
    shared = {"record": rows["record"]} | {name.lower(): rows[name] for name in ("CHROM", "POS", "REF", "ALT")}
    sites = pa.table(shared | _annotations(rows, header, germline_check=not normals))
    if not tumours:
        return sites.append_column("sample", pa.array(np.zeros(len(rows), np.int32)))
    somatic = np.ones(len(rows), bool)
    if not header.somatic_callers:  # a joint caller leaves the subtraction to us
        for normal in normals:
            somatic &= ~(_presence(_genotypes(rows, normal)) >= _IN_NORMAL)
    chosen, fractions, dosages = [], [], []
    for tumour in tumours:
        genotypes = _genotypes(rows, tumour)
        fraction = genotypes.fraction()
        if "vaf" in sites.column_names and len(tumours) == 1:
            fraction = np.where(np.isnan(fraction), sites["vaf"].to_numpy(), fraction)
        dosage = (
            genotypes.dosage()
            if len(tumours) > 1 or not normals or rows["allele"].to_numpy().max(initial=1) > 1
            else None
        )
        has = _carries(genotypes, fraction, dosage, record, alone=len(tumours) == 1)
        chosen.append(np.flatnonzero(has & somatic & ~np.isin(genotypes.somatic_status(), (0, 1, 3))))
        fractions.append(fraction[chosen[-1]])
        dosages.append((fraction if dosage is None else np.where(np.isnan(fraction), dosage, fraction))[chosen[-1]])
    taken = np.concatenate(chosen)
    if len(tumours) > 1 or len(taken) < len(rows):
        everywhere, left, kept = (len(np.unique(record[which])) for which in (slice(None), somatic, taken))
        part.dropped["also in the normal"] += everywhere - left
        part.dropped["not a somatic allele of the tumour"] += left - kept
        sites = sites.take(taken)
    sample = np.repeat(np.arange(len(tumours), dtype=np.int32), list(map(len, chosen)))
    columns = {name: sites[name] for name in sites.column_names}
    return pa.table(columns | {"sample": sample, "vaf": np.concatenate(fractions), "dosage": np.concatenate(dosages)})


def _carries(
    genotypes: Genotypes, fraction: np.ndarray, dosage: np.ndarray | None, record: np.ndarray, *, alone: bool
) -> np.ndarray:
    """Which alleles a tumour has. Callers' genotypes mean little, so a lone tumour has whatever was called."""
    if dosage is None:
        return np.ones(len(fraction), bool)
    if alone:
        has_rivals = np.append(record[1:] == record[:-1], False) | np.append(False, record[1:] == record[:-1])
        uncalled = (dosage == 0) & ~(fraction > 0)
        return ~(uncalled | (has_rivals[: len(record)] & ((dosage == 0) | (fraction == 0))))
    # Mutect2 gives every tumour the genotype 0/1 and a fraction above zero, even where no read shows the allele.
    reads = genotypes.reads()
    supported = np.where(np.isnan(reads), fraction > 0, reads >= _FEWEST_READS)
    return np.where(np.isnan(reads) & np.isnan(fraction), dosage > 0, supported & (dosage != 0))


def _annotations(rows: pa.Table, header: Header, *, germline_check: bool) -> dict[str, object]:
    """What ID and INFO say of each allele."""

    def value(*fields: str) -> pa.StringArray | None:
        field = next((field for field in fields if _has(rows, header, field)), None)
        return info_value(rows["INFO"].combine_chunks(), field) if field else None

    allele = rows["allele"].to_numpy() - 1
    found: dict[str, object] = {"effect": np.full(len(rows), -1, np.int8)}
    if (text := value("CSQ", "ANN", "vep")) is not None:
        fields = _annotation_fields(header)
        text = _own_transcripts(text, rows)
        found["effect"] = worst_effects(text, fields.index("consequence") if "consequence" in fields else 1)
        if "cadd_phred" in fields:
            found["score"] = number(item(item(text, ",", 0), "|", fields.index("cadd_phred")))
    elif (text := value("Variant_Classification", "VC")) is not None:
        found["effect"] = cells.each(text, effect_code, np.int8)
    elif "SAGE" in header.somatic_callers and (text := value("IMPACT")) is not None:
        found["effect"] = np.maximum(*(cells.each(item(text, ",", place), effect_code, np.int8) for place in (2, 3)))
    for name, fields in (("vaf", ["VAF", "TVAF", "TUMOR_AF"]), ("score", ["CADD_PHRED", "CADD"])):
        if (text := value(*fields)) is not None:
            found[name] = number(item(text, ",", allele))
    if (text := value("TNC", "CONTEXT", "TRINUCLEOTIDE")) is not None:
        found["context"] = text
    if germline_check:
        known = matches(rows["ID"].combine_chunks(), r"(^|;)rs\d")
        if (text := value(*_POPULATION)) is not None:
            known = known | (number(item(text, ",", allele)) >= 0.01)
        found["known"] = known
        if not header.samples and (dosage := found.get("vaf", value("AF"))) is not None:
            found["dosage"] = dosage if "vaf" in found else number(item(dosage, ",", allele))
    return found


def _annotation_fields(header: Header) -> list[str]:
    described = header.description("CSQ") or header.description("ANN") or header.description("vep") or ""
    return [re.sub(r"\W", "", name) for name in described.rpartition(":")[2].casefold().split("|")]


def _own_transcripts(annotations: pa.StringArray, rows: pa.Table) -> pa.StringArray:
    """In a multi-allelic record, keep for each allele the entries that name it. VEP drops an indel's anchor base."""
    second = np.flatnonzero(rows["allele"].to_numpy() > 1)
    if not len(second):
        return annotations
    shared = np.isin(np.arange(len(rows)), np.union1d(second - 1, second))
    own = []
    for text, alt in zip(annotations.filter(shared).to_pylist(), rows["ALT"].filter(shared).to_pylist(), strict=True):
        entries = (text or "").split(",")
        named = ([entry for entry in entries if entry.startswith(f"{name}|")] for name in (alt, alt[1:] or "-"))
        own.append(",".join(next(filter(None, named), entries)))
    return pc.replace_with_mask(annotations, pa.array(shared), pa.array(own, pa.string()))
