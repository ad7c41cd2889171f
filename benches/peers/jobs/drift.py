"""A whole drift report, beside scikit-learn's cross-validated forest alone.

The even training rows are the reference. The odd ones are new, with their first column moved by
half a standard deviation.
"""

from math import isqrt

import numpy as np

from measure import SMALL, Job


def samples(case):
    reference, new = case.train_x[0::2], case.train_x[1::2].copy()
    new[:, 0] += new[:, 0].std() / 2
    return reference, new


def forest(case):
    """The same trees, leaf size and number of folds as our default."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    reference, new = samples(case)
    x, is_new = np.vstack([reference, new]), np.repeat([0, 1], [len(reference), len(new)])
    leaf = isqrt(len(reference))
    model = RandomForestClassifier(100, min_samples_leaf=leaf, n_jobs=case.threads, random_state=0)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)

    def score():
        held_out = cross_val_predict(model, x, is_new, cv=folds, method="predict_proba")
        return roc_auc_score(is_new, held_out[:, 1])

    case.quality("area", case.time("score", score))


def neighbors(case):
    """Split-conformal flags from the distances to five neighbours."""
    from sklearn.neighbors import NearestNeighbors
    from sklearn.preprocessing import StandardScaler

    reference, _ = samples(case)

    def flag():
        shuffled = np.random.default_rng(0).permutation(reference)
        aside, indexed = np.split(shuffled, [min(2000, len(shuffled) // 2)])
        scaler = StandardScaler().fit(indexed)
        index = NearestNeighbors(n_neighbors=5, n_jobs=case.threads).fit(scaler.transform(indexed))
        calibration, own = (
            index.kneighbors(scaler.transform(rows))[0].sum(axis=1) for rows in (aside, case.test_x)
        )
        return 1 - np.searchsorted(np.sort(calibration), own) / (len(aside) + 1) <= 0.05

    case.quality("flagged", case.time("fit and flag", flag).mean())


SAMPLES = ["superconductors-20", *SMALL]

JOBS = [
    Job("drift", "drift", SAMPLES, {"sklearn": forest}),
    Job("drift-large", "drift", ["continuous:250000x20x2"], {"sklearn": forest}),
    Job("drift-rows", "drift-rows", SAMPLES, {"sklearn": neighbors}),
]
