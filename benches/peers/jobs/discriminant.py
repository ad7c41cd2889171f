"""Quadratic and linear discriminant analysis."""

from measure import GENERATED, Job

DATA = ["covertype-numeric", "superconductors-81", *GENERATED]


def quadratic(solver):
    def run(case):
        from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

        # The default `tol` is absolute, and refuses the superconductors' full-rank covariances.
        case.classifier(lambda: QuadraticDiscriminantAnalysis(solver=solver, tol=1e-12))

    return run


def linear(solver):
    def run(case):
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        model = case.classifier(lambda: LinearDiscriminantAnalysis(solver=solver))
        case.time("project", lambda: model.transform(case.test_x))

    return run


def solvers(peer):
    return {"scikit-learn": peer("svd"), "sklearn eigen": peer("eigen")}


ONE_FIT = {"one fit": "fit-and-predict"}

JOBS = [
    Job("qda", "classify", DATA, solvers(quadratic)),
    Job("lda", "classify", DATA, solvers(linear), {"linear": True}),
    Job("qda-leave-one-out", "leave-one-out", DATA, ONE_FIT),
    Job("lda-leave-one-out", "leave-one-out", DATA, ONE_FIT, {"linear": True}),
]
