"""Write reference.json: scikit-learn's accuracies on the rows that main.rs also makes.

Run it from the project's root.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def rows(count: int, width: int, classes: int, state: int) -> list[list]:
    features = []
    for row in range(count):
        features.append([])
        for column in range(width):
            state = state * 48271 % 2147483647
            shift = (row % classes * (column + 1)) % 3 if column < 6 else 0
            features[-1].append((state % 1024 - 512) / 256 + shift * 0.75)
    return [features, [row % classes for row in range(count)]]


FITS = [
    *(
        {"family": "logistic_regression", "c": c, "solver": solver}
        for c in (0.001, 10.0)
        for solver in ("lbfgs", "sag", "newton-cg")
    ),
    *({"family": "perceptron", "alpha": alpha} for alpha in (0.0001, 0.1)),
    *({"family": "knn", "neighbours": count} for count in (1, 8)),
    *({"family": "linear_svc", "c": c} for c in (0.01, 100.0)),
    *(
        {"family": family, "criterion": criterion, "max_features": features} | size
        for family, size in (
            ("decision_tree", {}),
            ("random_forest", {"trees": 32}),
            ("extra_trees", {"trees": 32}),
        )
        for criterion, features in (("gini", "sqrt"), ("entropy", "log2"))
    ),
    *({"family": "gradient_boosting", "learning_rate": rate, "stages": 16} for rate in (0.2, 0.8)),
]
SEEDS = {fit["family"]: 8 for fit in FITS} | {"perceptron": 30, "decision_tree": 30}

cases = []
for count, width, classes in ((150, 12, 4), (40, 50, 2)):
    job = {"train": rows(count, width, classes, 1), "test": rows(600, width, classes, 2)}
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(job | {"fits": FITS, "seeds": SEEDS}, file)
        file.flush()
        answer = subprocess.check_output([sys.executable, "benches/peers/uwb.py", file.name])
    cases.append([count, width, classes, json.loads(answer)["accuracy"]])
reference = {"fits": FITS, "seeds": SEEDS, "cases": cases}
Path(__file__).with_name("reference.json").write_text(json.dumps(reference) + "\n")
