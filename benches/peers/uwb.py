"""Run the grid search of benches/uwb.rs in scikit-learn, on two cores.

Usage: uwb.py JOB.json. The job has standardised rows `train` and `test`, each `[features, labels]`.
With `grids` it searches them; with `fits` it scores those settings on `test`, over `seeds` seeds.

The search is given its best chance: the processes are started before the clock, `auto` is not run
beside its synonym `sqrt`, and one boosting fit is scored at each number of stages.
"""

import json
import os
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed  # type: ignore[import-untyped]
from sklearn import (  # type: ignore[import-untyped]
    ensemble,
    linear_model,
    model_selection,
    neighbors,
    svm,
    tree,
)

Settings = dict[str, Any]
Rows = tuple[np.ndarray, np.ndarray]
CLASSES = {
    "logistic_regression": linear_model.LogisticRegression,
    "perceptron": linear_model.Perceptron,
    "knn": neighbors.KNeighborsClassifier,
    "linear_svc": svm.LinearSVC,
    "decision_tree": tree.DecisionTreeClassifier,
    "random_forest": ensemble.RandomForestClassifier,
    "extra_trees": ensemble.ExtraTreesClassifier,
    "gradient_boosting": ensemble.GradientBoostingClassifier,
}
NAMES = {"c": "C", "neighbours": "n_neighbors", "trees": "n_estimators", "stages": "n_estimators"}


def scores(settings: Settings, seed: int, train: Rows, test: Rows) -> list[float]:
    """The accuracy on `test`; for boosting, after each stage."""
    family = settings["family"]
    options = {NAMES.get(key, key): value for key, value in settings.items() if key != "family"}
    if options.get("max_features") == "auto":
        options["max_features"] = "sqrt"
    if family != "knn":
        options["random_state"] = seed
    if family == "perceptron":
        options["penalty"] = "l2"
    model = CLASSES[family](**options).fit(*train)
    if family == "gradient_boosting":
        return [float(np.mean(guess == test[1])) for guess in model.staged_predict(test[0])]
    return [float(model.score(*test))]


def search(pool: Parallel, grid: list[Settings], rows: Rows) -> Settings:
    x, y = rows
    splits = model_selection.StratifiedKFold(5).split(x, y)
    folds = [((x[known], y[known]), (x[held], y[held])) for known, held in splits]
    grid = [point for point in grid if point.get("max_features") != "auto"]
    stages = max(point.get("stages", 0) for point in grid)
    fits = [point for point in grid if point.get("stages", 0) == stages]
    found = pool(delayed(scores)(point, 0, *fold) for point in fits for fold in folds)

    def worst(point: Settings) -> float:
        at = 5 * fits.index(point | {"stages": stages} if stages else point)
        return float(min(fold[point.get("stages", 1) - 1] for fold in found[at : at + 5]))

    return max(grid, key=worst)


def main() -> None:
    warnings.simplefilter("ignore")
    os.environ["PYTHONWARNINGS"] = "ignore"
    job = json.loads(Path(sys.argv[1]).read_text())
    train, test = ((np.array(job[part][0]), np.array(job[part][1])) for part in ("train", "test"))
    answer: dict[str, list[Any]] = {"seconds": [], "selected": [], "accuracy": []}
    with Parallel(n_jobs=2) as pool:
        pool(delayed(scores)({"family": "knn"}, 0, train, train) for _ in range(8))
        for grid in job.get("grids", []):
            start = time.perf_counter()
            answer["selected"].append(search(pool, grid, train))
            answer["seconds"].append(time.perf_counter() - start)
        for settings in job.get("fits", []):
            seeds = range(job["seeds"][settings["family"]])
            runs = pool(delayed(scores)(settings, seed, train, test) for seed in seeds)
            answer["accuracy"].append(round(float(np.mean([run[-1] for run in runs])), 4))
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main()
