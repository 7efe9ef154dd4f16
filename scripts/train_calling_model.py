"""Rebuild the default somatic caller from simulated reads: python -m scripts.train_calling_model"""

from dataclasses import replace

from core.calling import TrainingSet, train_model
from core.calling.model import DEFAULT_MODEL
from core.calling.simulate import simulate_cases

CASES, LENGTH = 300, 50_000


def main() -> None:
    training = TrainingSet.from_table(simulate_cases(range(CASES), length=LENGTH), name="simulated reads")
    model = train_model(training)
    card = (
        f"{model.card} It has seen no real tumour. The simulated patients have 15x to 1,000x of paired 76-150 bp reads,"
        " purity of 15% or more, up to 8% tumour in the normal, and about 500 somatic SNVs a megabase."
    )
    replace(model, card=card).saved().write(DEFAULT_MODEL)
    print(card)


if __name__ == "__main__":
    main()
