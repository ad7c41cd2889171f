"""Scores, pipeline steps and folds. Both sides make the same stand-in predictions to score."""

import numpy as np

from measure import GENERATED, Job


def stand_in(case):
    """Probabilities that lean to the true class, with noise from the features and the row number."""
    rows, columns = case.train_x.shape
    classes = case.train_y.max() + 1
    noise = np.abs(case.train_x[:, np.arange(classes) % columns].astype(float))
    noise = (noise + np.outer(np.arange(rows), np.arange(1, classes + 1)) * 0.618033988749895) % 1
    votes = noise + 0.01 + 0.5 * np.eye(classes)[case.train_y]
    return (votes / votes.sum(axis=1, keepdims=True)).astype(case.train_x.dtype)


def scikit_learn(case):
    from sklearn import metrics

    truth, proba = case.train_y, stand_in(case)
    predicted, scores = proba.argmax(axis=1), proba[:, 0].copy()
    positive, weights = truth == 0, 1.0 + np.arange(len(truth)) % 3
    values = truth.astype(proba.dtype)
    by_class = proba if proba.shape[1] > 2 else proba[:, 1]
    case.time("confusion", lambda: metrics.confusion_matrix(truth, predicted))
    case.time("report", lambda: metrics.classification_report(truth, predicted))
    case.time("roc curve", lambda: metrics.roc_curve(positive, scores, drop_intermediate=False))
    for step, score in {
        "kappa": lambda: metrics.cohen_kappa_score(truth, predicted),
        "roc area": lambda: metrics.roc_auc_score(positive, scores),
        "weighted roc area": lambda: metrics.roc_auc_score(positive, scores, sample_weight=weights),
        "average precision": lambda: metrics.average_precision_score(positive, scores),
        "multiclass roc area": lambda: metrics.roc_auc_score(truth, by_class, multi_class="ovr"),
        "log loss": lambda: metrics.log_loss(truth, proba),
        "brier": lambda: metrics.brier_score_loss(truth, proba),
        "squared error": lambda: metrics.mean_squared_error(values, scores),
    }.items():
        case.quality(step, case.time(step, score))


def scikit_learn_steps(case):
    from sklearn import decomposition, feature_selection, impute, model_selection, preprocessing

    x, y = case.train_x, case.train_y
    for step, transformer in {
        "scale": preprocessing.StandardScaler(),
        "impute": impute.SimpleImputer(strategy="median"),
        "pca": decomposition.PCA(4),
        "anova": feature_selection.SelectKBest(k=4),
    }.items():
        case.time(f"{step} fit", lambda: transformer.fit(x, y))
        case.time(f"{step} transform", lambda: transformer.transform(x))
        case.time(f"{step} one row", lambda: transformer.transform(x[:1]))
    case.quality("pca variance", decomposition.PCA(4).fit(x).explained_variance_ratio_.sum())
    splitter = model_selection.StratifiedKFold(10, shuffle=True, random_state=0)
    case.time("folds", lambda: list(splitter.split(x, y)))


DATA = ["superconductors-81", "covertype-numeric", *GENERATED]

JOBS = [
    Job("metrics", "scores", DATA, {"scikit-learn": scikit_learn}),
    Job("pipeline steps", "steps", DATA, {"scikit-learn": scikit_learn_steps}),
]
