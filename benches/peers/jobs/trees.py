"""Trees, AdaBoost, bagging, forests, gain-ratio boosting and pairwise kappa."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np

from measure import GENERATED, MISSING, Job, Skip

STUDY = ["superconductors-20", "superconductors-81", "covertype-15k", "covertype"]
OTHERS = GENERATED + MISSING
BINARY = ["covertype-15k-binary", "covertype-binary"]
FOLDED = ["covertype-15k-folded", "covertype-folded"]


def sklearn_tree(case):
    from sklearn.tree import DecisionTreeClassifier

    case.quality("leaves", case.classifier(lambda: DecisionTreeClassifier(random_state=0)).get_n_leaves())


def sklearn_adaboost(case):
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    if np.isnan(case.train_x).any():
        raise Skip("takes no missing values")
    tree = DecisionTreeClassifier(max_depth=case.settings["depth"])
    case.classifier(lambda: AdaBoostClassifier(tree, n_estimators=case.settings["trees"]))


def two_classes_only(case):
    if case.train_y.max() > 1:
        raise Skip("grows a tree for each class")


def time_booster(case, fit, probabilities):
    """Times a native API, which is quicker than its scikit-learn wrapper."""
    model = case.time("fit", fit)
    case.accuracy(case.time("predict", lambda: probabilities(model, case.test_x) > 0.5))
    case.time("proba", lambda: probabilities(model, case.test_x))
    case.time("one row", lambda: probabilities(model, case.test_x[:1]))


def lightgbm(case):
    import lightgbm

    two_classes_only(case)
    depth, trees = case.settings["depth"], case.settings["trees"]
    params = dict(objective="binary", max_depth=depth, num_leaves=2**depth, verbose=-1)
    params["num_threads"] = case.threads
    fit = lambda: lightgbm.train(params, lightgbm.Dataset(case.train_x, case.train_y), trees)
    time_booster(case, fit, lambda model, x: model.predict(x, num_threads=case.threads))


def xgboost(case):
    import xgboost

    two_classes_only(case)
    params = dict(objective="binary:logistic", max_depth=case.settings["depth"], nthread=case.threads)
    matrix = lambda: xgboost.QuantileDMatrix(case.train_x, case.train_y, nthread=case.threads)
    fit = lambda: xgboost.train(params, matrix(), case.settings["trees"])
    time_booster(case, fit, lambda model, x: model.inplace_predict(x))


def forest_of(module):
    def peer(case):
        ensemble = __import__(f"{module}.ensemble", fromlist=["ensemble"])
        shared = dict(n_estimators=case.settings["trees"], n_jobs=case.threads, random_state=0)
        if case.request["task"] == "regression forest":
            make = lambda: ensemble.RandomForestRegressor(max_features=1 / 3, **shared)
            model = case.time("fit", lambda: make().fit(case.train_x, case.train_y))
            predicted = case.time("predict", lambda: model.predict(case.test_x))
            case.quality("r2", 1 - np.mean((predicted - case.test_y) ** 2) / np.var(case.test_y))
        else:
            features = "sqrt" if case.request["task"] == "forest" else None
            case.classifier(lambda: ensemble.RandomForestClassifier(max_features=features, **shared))

    return peer


def ydf(case):
    import ydf

    ydf.verbose(0)
    columns = lambda x: {f"x{index}": x[:, index] for index in range(x.shape[1])}
    width = case.train_x.shape[1]
    learner = ydf.RandomForestLearner(
        label="y",
        num_trees=case.settings["trees"],
        max_depth=-1,
        min_examples=1,
        num_candidate_attributes=int(width**0.5) if case.request["task"] == "forest" else -1,
        compute_oob_performances=False,
        num_threads=case.threads,
    )
    model = case.time("fit", lambda: learner.train({**columns(case.train_x), "y": case.train_y}))
    predict = lambda x: model.predict(columns(x), num_threads=case.threads)
    scores = case.time("proba", lambda: predict(case.test_x))
    case.results["seconds"]["predict"] = case.results["seconds"]["proba"]
    classes = np.array(model.label_classes(), dtype=int)
    case.accuracy(classes[(scores > 0.5).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)])
    case.time("one row", lambda: predict(case.test_x[:1]))


def in_r(package):
    def peer(case):
        rscript = os.environ.get("RSCRIPT") or shutil.which("Rscript")
        if not rscript:
            raise Skip("needs Rscript on the PATH, or in RSCRIPT")
        request = case.request
        words = [package, request["folder"], request["features"], request["task"], case.settings["trees"]]
        words += [case.threads, "folded" in request["data"], request["repeats"], request["budget"]]
        command = [rscript, Path(__file__).with_suffix(".R"), *map(str, words)]
        case.results = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])

    return peer


def numpy_kappa(case):
    """Each column of the data stands for one member's votes."""
    votes = np.ascontiguousarray(np.abs(case.train_x.T).astype(np.uint8) % 7)

    def kappas():
        agreements, by_chance = 0, 0
        for label in range(votes.max() + 1):
            indicator = (votes == label).astype(np.float32)
            share = indicator.mean(axis=1, dtype=np.float64)
            agreements = agreements + indicator @ indicator.T
            by_chance = by_chance + np.outer(share, share)
        return (agreements / votes.shape[1] - by_chance) / (1 - by_chance)

    case.quality("mean kappa", case.time("kappa", kappas).mean())


def in_rust(task):
    return {crate: f"{crate} {task}" for crate in ("linfa", "smartcore")}


BOOSTERS = {"LightGBM": lightgbm, "XGBoost": xgboost}
ADABOOSTS = {**BOOSTERS, "scikit-learn": sklearn_adaboost, "linfa": "linfa adaboost"}
REGRESSORS = {"oneDAL": forest_of("sklearnex"), "scikit-learn": forest_of("sklearn")}
FORESTS = {**REGRESSORS, "YDF": ydf, "ranger": in_r("ranger")}
C50 = {"C5.0": in_r("C50")}

JOBS = [
    Job("one tree", "tree", STUDY + OTHERS, {"scikit-learn": sklearn_tree}),
    Job("adaboost 200 stumps", "adaboost", STUDY + BINARY + OTHERS, ADABOOSTS, {"trees": 200, "depth": 1}),
    Job("adaboost 200 depth 3", "adaboost", STUDY + BINARY + OTHERS, ADABOOSTS, {"trees": 200, "depth": 3}),
    Job("adaboost 50 stumps", "adaboost", STUDY[3:], ADABOOSTS, {"trees": 50, "depth": 1}),
    Job("adaboost 50 depth 3", "adaboost", STUDY[3:], ADABOOSTS, {"trees": 50, "depth": 3}),
    Job("adaboost 5000 stumps", "adaboost", STUDY[:2], BOOSTERS, {"trees": 5000, "depth": 1}),
    Job("adaboost 5000 depth 3", "adaboost", STUDY[:2], ADABOOSTS, {"trees": 5000, "depth": 3}),
    Job("forest 100", "forest", STUDY + OTHERS, {**FORESTS, **in_rust("forest")}, {"trees": 100}),
    Job("forest 4", "forest", ["covertype", "covertype-tenfold"], {}, {"trees": 4}),
    Job("bagging 20", "bagging", STUDY + OTHERS, {**FORESTS, **in_rust("bagging")}, {"trees": 20}),
    Job("regression forest 100", "regression forest", STUDY[:1] + GENERATED, REGRESSORS, {"trees": 100}),
    Job("gain ratio 1", "gain ratio", FOLDED + OTHERS, C50, {"trees": 1}),
    Job("gain ratio 10", "gain ratio", FOLDED + OTHERS, C50, {"trees": 10}),
    Job("gain ratio 100", "gain ratio", FOLDED[:1], C50, {"trees": 100}),
    Job("pairwise kappa", "kappa", ["few-valued:125000x1000x7"], {"numpy": numpy_kappa}),
]
