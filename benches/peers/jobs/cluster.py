"""Ward clustering and silhouettes."""

import numpy as np

from measure import SMALL, WIDE, Job

DATA = ["elements", *SMALL, *WIDE]


def fastcluster(case):
    from fastcluster import linkage_vector

    linkage = case.time("fit", lambda: linkage_vector(case.train_x, "ward"))
    case.quality("top merge", linkage[-1, 2])


def scipy(case):
    from scipy.cluster.hierarchy import ward

    case.quality("top merge", case.time("fit", lambda: ward(case.train_x))[-1, 2])


def nearest_seed(x, clusters):
    """Labels each row by the nearest of some evenly spaced rows, as the runner does."""
    seeds = x[:: len(x) // clusters][:clusters]
    return np.argmin([((x - seed) ** 2).sum(axis=1) for seed in seeds], axis=0)


def silhouettes(case):
    from sklearn.metrics import silhouette_score

    x = case.train_x
    labellings = [nearest_seed(x, 3 + index) for index in range(case.settings["labellings"])]
    scores = case.time("score", lambda: [silhouette_score(x, labels) for labels in labellings])
    case.quality("last mean", scores[-1])


JOBS = [
    Job("ward", "ward", DATA, {"fastcluster": fastcluster, "scipy": scipy}),
    Job("eight-silhouettes", "silhouettes", DATA, {"scikit-learn": silhouettes}, {"labellings": 8}),
    Job("one-silhouette", "silhouettes", DATA, {"scikit-learn": silhouettes}, {"labellings": 1}),
]
