"""Alleles in one form: trimmed as in a MAF, with multi-base substitutions split into SNVs."""

import re
from os.path import commonprefix

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..genome import channels, reverse_complement
from . import limits
from .cells import as_arrow, each
from .part import Part

EMPTY = "-"
_BASES = re.compile("[ACGTN]*")
_PROBLEMS = ("no alternative allele", "symbolic or unreadable allele", "REF equals ALT")
_LETTER_CODES = np.full(256, 64, np.int16)
_LETTER_CODES[list(b"ACGTacgt")] = [0, 1, 2, 3] * 2
_TRINUCLEOTIDES = [left + middle + right for left in "ACGT" for middle in "ACGT" for right in "ACGT"]
_LONGEST_SUBSTITUTION = 1000  # a longer one is a rearrangement, and stays whole
_LEAST_AGREEMENT = 0.9


def changes(ref: str, alt: str) -> list[tuple[int, str, str]] | str:
    """Each simple change as (offset, ref, alt), or the reason why there is none.

    >>> changes("CAA", "CA"), changes("ACG", "TCA")
    ([(1, 'A', '-')], [(0, 'A', 'T'), (2, 'G', 'A')])
    """
    ref, alt = (allele.strip().upper().replace("TRUE", "T") for allele in (ref, alt))  # R takes a T for a truth value
    if alt in ("", ".", "*", "NA", "<NON_REF>", "<*>"):
        return _PROBLEMS[0]
    if not ref or "NA" in (ref, alt):
        return _PROBLEMS[1]
    ref, alt = ("" if allele in (EMPTY, "0") else allele for allele in (ref, alt))
    if not _BASES.fullmatch(ref + alt):
        return _PROBLEMS[1]
    if ref == alt:
        return _PROBLEMS[2]
    if not ref or not alt:
        return [(0, ref or EMPTY, alt or EMPTY)]
    if len(ref) == len(alt) <= _LONGEST_SUBSTITUTION:
        pairs = enumerate(zip(ref, alt, strict=True))
        return [(at, old, new) for at, (old, new) in pairs if old != new and "N" not in (old, new)] or _PROBLEMS[1]
    # The end goes first, sparing the anchor base, so that an allele of a multi-allelic record stays left-aligned.
    ref, alt = _without_shared_end(ref, alt, spare=1)
    start = len(commonprefix([ref, alt]))  # noqa: RUF071
    old, new = _without_shared_end(ref[start:], alt[start:], spare=0)
    return [(start - bool(ref and not old), old or EMPTY, new or EMPTY)]


def _without_shared_end(ref: str, alt: str, spare: int) -> tuple[str, str]:
    shared = len(commonprefix([ref[spare:][::-1], alt[spare:][::-1]]))  # noqa: RUF071
    return ref[: len(ref) - shared], alt[: len(alt) - shared]


def normalise(calls: pd.DataFrame, part: Part) -> pd.DataFrame:
    """A row for each simple change, with `channel` in place of `context`."""
    refs, alts = calls["ref"].cat.categories.tolist(), calls["alt"].cat.categories.tolist()
    pair, pairs = pd.factorize(calls["ref"].array.codes.astype(np.int64) * len(alts) + calls["alt"].array.codes)
    found = [changes(refs[code // len(alts)], alts[code % len(alts)]) for code in pairs.tolist()]
    calls = calls.assign(pair=pair)
    for problem in (problem for problem in _PROBLEMS if problem in found):
        calls = part.drop(calls, np.array([one == problem for one in found])[calls["pair"]], problem)
    sizes = np.array([0 if isinstance(one, str) else len(one) for one in found], np.int64)
    simple = pd.DataFrame([c for one in found if not isinstance(one, str) for c in one], columns=["at", "ref", "alt"])
    pair = calls.pop("pair").to_numpy()
    change = (sizes.cumsum() - sizes)[pair]
    if sizes.max(initial=0) > 1:
        repeats = sizes[pair]
        limits.check(part.source.name, int(repeats.sum()), limits.RECORDS, "calls")
        calls = calls.take(np.repeat(np.arange(len(calls)), repeats))
        change = np.repeat(change - (repeats.cumsum() - repeats), repeats) + np.arange(len(calls))
    offset = simple["at"].to_numpy(np.int64)[change]
    ref, alt = (pd.Categorical(simple[name].astype("str")).take(change) for name in ("ref", "alt"))
    channel = np.full(len(calls), -1, np.int8)
    if "context" in calls:
        ref_length = each(calls["ref"], lambda text: len(text.strip()), np.int64)
        channel = _channels(as_arrow(calls.pop("context")).fill_null(""), ref_length, offset, ref, alt, part)
    return calls.assign(pos=calls["pos"].to_numpy() + offset, ref=ref, alt=alt, channel=channel)


def _channels(
    context: pa.StringArray,
    ref_length: np.ndarray,
    offset: np.ndarray,
    ref: pd.Categorical,
    alt: pd.Categorical,
    part: Part,
) -> np.ndarray:
    """A context is REF between equal flanks of any width, on either strand if it is three bases; or "A[C>T]G"."""
    context = pc.utf8_trim_whitespace(context)
    if pc.any(pc.match_substring(context[:1000], ">")).as_py():
        context = pc.replace_substring_regex(context, r"[\[(](.)>.[\])]", r"\1")
    bounds = np.frombuffer(context.buffers()[1], np.int32)[context.offset :][: len(context) + 1]
    letters = _LETTER_CODES[np.frombuffer(context.buffers()[2].to_pybytes() + b"   ", np.uint8)]
    length = np.diff(bounds)
    flanks = length - ref_length
    snv = each(ref, lambda text: text in "ACGT" and len(text) == 1, bool)
    snv &= each(alt, lambda text: text in "ACGT" and len(text) == 1, bool)
    usable = snv & (flanks >= 2) & (flanks % 2 == 0)
    centre = np.where(usable, bounds[:-1] + flanks // 2 + offset, 1)
    code = letters[centre - 1] * 16 + letters[centre] * 4 + letters[centre + 1]
    code = np.where(usable & (code < 64), code, -1)
    forward = channels(pd.Categorical.from_codes(code, _TRINUCLEOTIDES), ref, alt)
    flipped = pd.Categorical.from_codes(code, list(map(reverse_complement, _TRINUCLEOTIDES)))
    purine = each(ref, lambda text: text in ("A", "G"), bool)
    channel = np.where((forward < 0) & purine & (ref_length == 1), channels(flipped, ref, alt), forward)
    given, agreeing = np.count_nonzero(code >= 0), np.count_nonzero(channel >= 0)
    if agreeing < _LEAST_AGREEMENT * given:
        part.warnings.append(f"The sequence context was not used: only {agreeing:,} of {given:,} are centred on REF.")
        return np.full(len(code), -1, np.int8)
    if given:
        part.choices["sequence context"] = f"from the file, for {agreeing:,} of {snv.sum():,} SNVs"
    return channel
