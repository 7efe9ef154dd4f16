"""Saving and opening risk models. The file holds gene names, weights and group summaries, and no person's data."""

from collections.abc import Mapping
from dataclasses import asdict, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..models.saved import SavedModel
from .classifier import Classifier, Duel
from .groups import Pairs
from .model import RiskModel
from .networks import NetworkPanel
from .settings import Settings
from .structure import Background
from .weights import PairWeights

KIND = "germline risk"
_PLAIN = ("cutoffs", "withheld", "label", "control", "sizes", "use_depths", "simulated")


def to_saved(model: RiskModel) -> SavedModel:
    """The model at rest; it has `write(path)` and `to_bytes()`."""
    classifier = model.classifier
    manifest = {name: getattr(model, name) for name in (*_PLAIN, "genes", "notes", "types")}
    manifest |= {"settings": asdict(model.settings), "duels": [[d.first, d.second, d.cut] for d in classifier.duels]}
    arrays = _flatten(classifier.background, "background")
    for number, scorer in enumerate(classifier.scorers.values()):
        arrays |= _flatten(scorer, f"type{number}")
    for number, duel in enumerate(classifier.duels):
        arrays |= _flatten(duel.networks, f"duel{number}") if duel.networks else {}
    return SavedModel(KIND, manifest, arrays)


def save_model(model: RiskModel, path: Path | str) -> None:
    to_saved(model).write(Path(path))


def load_model(source: Path | str | bytes, name: str = "The file") -> RiskModel:
    """Open a model from a path, or from the bytes of a file called `name`."""
    if isinstance(source, bytes):
        saved = SavedModel.from_bytes(source, KIND, name=name)
    else:
        saved, name = SavedModel.read(Path(source), KIND), Path(source).name
    try:
        model = _rebuild(saved.manifest, saved.arrays)
        # Running every part once on a blank person shows that the parts fit together.
        blank = np.zeros((len(model.genes), 1), bool)
        scores = model.classifier.scores(blank)
        model.classifier.call(blank, scores, model.cutoffs)
        for duel in model.classifier.duels:
            duel.margin(blank, scores)
        model.all_pairs()
    except (KeyError, IndexError, TypeError, ValueError, ZeroDivisionError) as error:
        raise InputError(f"{name} is a damaged germline model. Save or copy it again.") from error
    return model


def _rebuild(manifest: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> RiskModel:
    settings = Settings(**{**manifest["settings"], "match_on": tuple(manifest["settings"]["match_on"])})
    paper = settings.method == "paper"
    scorers = {
        name: _unflatten(NetworkPanel if paper else PairWeights, f"type{number}", arrays)
        for number, name in enumerate(manifest["types"])
    }
    duels = tuple(
        Duel(first, second, float(cut), _unflatten(NetworkPanel, f"duel{number}", arrays) if paper else None)
        for number, (first, second, cut) in enumerate(manifest["duels"])
    )
    return RiskModel(
        genes=tuple(manifest["genes"]),
        classifier=Classifier(scorers, duels, _unflatten(Background, "background", arrays)),
        settings=settings,
        notes=tuple(manifest["notes"]),
        **{name: manifest[name] for name in _PLAIN},
    )


def _flatten(part: Any, prefix: str) -> dict[str, np.ndarray]:
    if not is_dataclass(part):
        return {prefix: part}
    flat = (_flatten(getattr(part, field.name), f"{prefix}.{field.name}") for field in fields(part))
    return {name: array for arrays in flat for name, array in arrays.items()}


def _unflatten(kind: Any, prefix: str, arrays: Mapping[str, np.ndarray]) -> Any:
    values = {}
    for field in fields(kind):
        name = f"{prefix}.{field.name}"
        values[field.name] = _unflatten(Pairs, name, arrays) if field.type is Pairs else arrays[name]
    return kind(**values)
