"""Samplers, beside imbalanced-learn's."""

from importlib import import_module

from measure import GENERATED, SMALL, Job


def threaded(k):
    """imbalanced-learn searches on one thread unless it is handed a search that uses more."""

    def make(case):
        from sklearn.neighbors import NearestNeighbors

        return NearestNeighbors(n_neighbors=k + 1, n_jobs=case.threads)

    return make


def threads(case):
    return case.threads


def last_two_columns(case):
    return [case.train_x.shape[1] - 2, case.train_x.shape[1] - 1]


def sampler(name, data, path, **settings):
    """A setting that is a function is called with the case."""

    def run(case):
        module, kind = path.split(".")
        values = {key: value(case) if callable(value) else value for key, value in settings.items()}
        peer = getattr(import_module(f"imblearn.{module}"), kind)(**values)
        _, labels = case.time("resample", lambda: peer.fit_resample(case.train_x, case.train_y))
        case.results["seconds"]["transform"] = case.results["seconds"]["resample"]
        case.quality("rows", len(labels))

    return Job(name, name, data, {"imblearn": run})


STUDIES = ["superconductors-20", "superconductors-81", "covertype-numeric", *GENERATED]
OTHERS = ["superconductors-20", *SMALL]

JOBS = [
    sampler("smote", STUDIES, "over_sampling.SMOTE", k_neighbors=threaded(5)),
    sampler("adasyn", STUDIES, "over_sampling.ADASYN", n_neighbors=threaded(5)),
    sampler(
        "borderline",
        OTHERS,
        "over_sampling.BorderlineSMOTE",
        k_neighbors=threaded(5),
        m_neighbors=threaded(10),
    ),
    sampler(
        "smote-nc",
        ["covertype-15k-folded-binary"],
        "over_sampling.SMOTENC",
        categorical_features=last_two_columns,
        k_neighbors=threaded(5),
    ),
    sampler("kmeans-smote", OTHERS, "over_sampling.KMeansSMOTE", cluster_balance_threshold=0.1),
    sampler("random-over", STUDIES, "over_sampling.RandomOverSampler"),
    sampler("random-under", STUDIES, "under_sampling.RandomUnderSampler"),
    sampler("tomek", OTHERS, "under_sampling.TomekLinks", n_jobs=threads),
    sampler("enn", OTHERS, "under_sampling.EditedNearestNeighbours", n_jobs=threads),
    sampler("smote-tomek", OTHERS, "combine.SMOTETomek", n_jobs=threads),
    sampler("smote-enn", OTHERS, "combine.SMOTEENN", n_jobs=threads),
]
