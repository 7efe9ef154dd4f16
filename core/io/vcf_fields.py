"""INFO and FORMAT fields of many records at once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import each, parse_numbers

_BASES = "ACGT"


def item(texts: pa.StringArray, separator: str, place: int | np.ndarray) -> pa.StringArray:
    """The piece at `place` of each text, or null."""
    pieces = pc.split_pattern(texts, separator, max_splits=int(np.max(place, initial=0)) + 1)
    bounds = pieces.offsets.to_numpy()
    wanted = bounds[:-1] + place
    return pieces.values.take(pa.array(wanted, mask=(wanted >= bounds[1:]) | (np.asarray(place) < 0)))


def number(texts: pa.StringArray) -> np.ndarray:
    """Each text's number, or NaN."""
    return parse_numbers(texts)[0]


def info_value(info: pa.StringArray, name: str) -> pa.StringArray:
    """The value of one INFO field, or null."""
    opened = pc.binary_join_element_wise(";", info, "")
    return item(item(opened, f";{name}=", 1), ";", 0)


def matches(texts: pa.StringArray, pattern: str) -> np.ndarray:
    """Which texts hold a pattern."""
    return pc.match_substring_regex(texts, pattern).fill_null(False).to_numpy(zero_copy_only=False)


class Genotypes:
    """One sample column, with a row for each alternative allele; `allele` counts them from 1 within a record."""

    def __init__(self, rows: pa.Table, column: str, allele: np.ndarray) -> None:
        self._rows, self._allele = rows, allele
        self._cells = rows[column].combine_chunks()
        formats = rows["FORMAT"].combine_chunks()
        self._formats = [text.strip().split(":") for text in formats.dictionary.to_pylist()]
        self._format = formats.indices.to_numpy()
        self._keys = {name for names in self._formats for name in names}

    def _text(self, name: str) -> pa.StringArray:
        places = np.array([names.index(name) if name in names else -1 for names in self._formats], np.int32)
        return item(self._cells, ":", places[self._format])

    def _number(self, name: str, place: int | np.ndarray = 0) -> np.ndarray:
        return number(item(self._text(name), ",", place))

    def dosage(self) -> np.ndarray:
        """The share of the genotype's alleles that are this one; NaN without a genotype."""
        dosage = np.full(len(self._allele), np.nan)
        if "GT" in self._keys:
            genotypes = self._text("GT")
            for allele in np.unique(self._allele):
                rows = self._allele == allele
                dosage[rows] = each(genotypes.filter(rows), lambda text, a=str(allele): _share(text, a), float)  # type: ignore[misc]
        return dosage

    def fraction(self) -> np.ndarray:
        """The allele's share of the reads, from whichever fields each record has; NaN if none tell."""
        ways = {
            ("AF",): lambda: self._number("AF", self._allele - 1),
            ("VAF",): lambda: self._number("VAF", self._allele - 1),
            ("FREQ",): lambda: number(pc.utf8_rtrim(self._text("FREQ"), "%")) / 100,  # VarScan2
            ("AD",): self._by_depths,
            ("AU", "CU", "GU", "TU"): self._by_bases,  # Strelka2's SNVs
            ("TAR", "TIR"): lambda: _ratio(reads := self._number("TIR"), reads + self._number("TAR")),  # its indels
            ("PM",): lambda: self._number("PM"),  # CaVEMan
            ("FA",): lambda: self._number("FA", self._allele - 1),  # the first MuTect
            ("AO", "DP"): lambda: _ratio(self._number("AO", self._allele - 1), self._number("DP")),  # FreeBayes
        }
        fraction = np.full(len(self._allele), np.nan)
        for keys, way in ways.items():
            if self._keys.issuperset(keys) and np.isnan(fraction).any():
                fraction = np.where(np.isnan(fraction), way(), fraction)
        return np.where((fraction >= 0) & (fraction <= 1), fraction, np.nan)

    def reads(self) -> np.ndarray:
        """Reads that show the allele; NaN if AD does not say."""
        return self._number("AD", self._allele) if "AD" in self._keys else np.full(len(self._allele), np.nan)

    def somatic_status(self) -> np.ndarray:
        """The SS field of TCGA's VCFs and MuSE: 2 is somatic."""
        return self._number("SS") if "SS" in self._keys else np.full(len(self._allele), np.nan)

    def _by_depths(self) -> np.ndarray:
        depths = pc.split_pattern(self._text("AD").fill_null(""), ",")
        bounds, values = depths.offsets.to_numpy(), np.append(number(depths.values), np.nan)
        wanted = np.where(bounds[:-1] + self._allele < bounds[1:], bounds[:-1] + self._allele, -1)
        return _ratio(values[wanted], np.add.reduceat(np.nan_to_num(values), bounds[:-1]))

    def _by_bases(self) -> np.ndarray:
        counts = np.array([*(self._number(f"{base}U") for base in _BASES), np.full(len(self._allele), np.nan)])
        alt = each(self._rows["ALT"], lambda text: _BASES.find(text.upper()) if len(text) == 1 else -1, np.int64)
        return _ratio(counts[alt, np.arange(len(alt))], counts[:4].sum(axis=0))


def _share(genotype: str, allele: str) -> float:
    alleles = genotype.strip().replace("|", "/").split("/")
    return alleles.count(allele) / len(alleles) if any(map(str.isdecimal, alleles)) else np.nan


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)
