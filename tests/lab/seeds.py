"""How often the lab goes as its text says: ``PYTHONPATH=docs/_ext python -m tests.lab.seeds``."""

from collections import Counter

from dropout_ref.lab import NotYet
from tests.lab.session import claims, solve

SEEDS = range(20)

if __name__ == "__main__":
    held = Counter()
    for seed in SEEDS:
        try:
            variables, printed = solve(seed)
        except NotYet as feedback:
            print(f"Seed {seed} fails a check: {feedback}")
            continue
        print(f"Seed {seed}", *(line for line in printed.splitlines() if "%" in line), sep="\n  ")
        outcomes = {"every check passes": True, **claims(variables)}
        held.update({claim: int(outcome) for claim, outcome in outcomes.items()})
    for claim, count in held.items():
        print(f"{count} of {len(SEEDS)}: {claim}")
