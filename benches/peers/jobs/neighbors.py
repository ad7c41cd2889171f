"""Exact nearest neighbours. Brute force does nothing at fitting, so `knn` times fit plus query."""

import numpy as np

from measure import GENERATED, Job


def scikit_learn(algorithm):
    def make(case):
        from sklearn.neighbors import KNeighborsClassifier

        return KNeighborsClassifier(case.settings["k"], algorithm=algorithm, n_jobs=case.threads)

    return make


def onedal(algorithm):
    def make(case):
        from sklearnex.neighbors import KNeighborsClassifier

        return KNeighborsClassifier(case.settings["k"], algorithm=algorithm, n_jobs=case.threads)

    return make


class Faiss:
    """A vote over FAISS's flat index, which works in single precision."""

    def __init__(self, case):
        import faiss

        self.new_index, self.k = faiss.IndexFlatL2, case.settings["k"]

    def fit(self, x, y):
        self.index, self.y, self.classes = self.new_index(x.shape[1]), y, y.max() + 1
        self.index.add(np.ascontiguousarray(x, dtype=np.float32))
        return self

    def predict_proba(self, x):
        _, rows = self.index.search(np.ascontiguousarray(x, dtype=np.float32), self.k)
        cells = self.y[rows] + self.classes * np.arange(len(x))[:, None]
        votes = np.bincount(cells.ravel(), minlength=len(x) * self.classes)
        return votes.reshape(len(x), -1) / self.k

    def predict(self, x):
        return self.predict_proba(x).argmax(axis=1)


MODELS = {
    "sklearn-kd": scikit_learn("kd_tree"),
    "sklearn-brute": scikit_learn("brute"),
    "onedal-kd": onedal("kd_tree"),
    "onedal-brute": onedal("brute"),
    "faiss": Faiss,
}


def fit_and_query(make):
    def run(case):
        model = make(case)
        both = lambda: model.fit(case.train_x, case.train_y).predict(case.test_x)
        case.accuracy(case.time("fit and query", both))

    return run


def steps(make):
    def run(case):
        model = make(case)
        case.classifier(lambda: model)

    return run


JOBS = [
    Job(
        "knn",
        "knn",
        ["superconductors-20", "superconductors-81", "covertype-15k", "covertype-numeric", *GENERATED],
        {name: fit_and_query(make) for name, make in MODELS.items()},
        {"k": 5},
    ),
    Job(
        "knn-steps",
        "knn-steps",
        ["superconductors-20"],
        {name: steps(make) for name, make in MODELS.items()},
        {"k": 5},
    ),
]
