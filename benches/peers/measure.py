"""Jobs, and the clock that every peer is timed by. It mirrors benches/runner/case.rs."""

import time
from dataclasses import dataclass, field

import numpy as np

# Data that nothing was built for. Together they span the sizes, widths, classes and kinds of column.
SMALL = ["continuous:250x5x2", "continuous:20000x16x26", "few-valued:20000x50x7", "mostly-zero:20000x100x2"]
WIDE = ["continuous:5000x1000x2"]
TALL = ["continuous:1250000x5x2"]
GENERATED = SMALL + WIDE + TALL
MISSING = ["missing:20000x20x2"]


@dataclass
class Job:
    """One comparison.

    `task` and `settings` tell the Rust runner what to do. Each peer is a function of a `Case`,
    or the name of another task of the runner. A peer that cannot take the data raises `Skip`.
    """

    name: str
    task: str
    data: list
    peers: dict
    settings: dict = field(default_factory=dict)


class Skip(Exception):
    """The peer does not apply to this data."""


@dataclass
class Case:
    train_x: np.ndarray
    train_y: np.ndarray
    test_x: np.ndarray
    test_y: np.ndarray
    request: dict
    results: dict = field(default_factory=lambda: {"seconds": {}, "quality": {}})

    @property
    def threads(self):
        return self.request["threads"]

    @property
    def settings(self):
        return self.request["settings"]

    def time(self, step, work):
        """Records the best of up to `repeats` runs, stopping once the time budget is spent."""
        times = []
        while True:
            output = None
            start = time.perf_counter()
            output = work()
            times.append(time.perf_counter() - start)
            if len(times) == self.request["repeats"] or sum(times) > self.request["budget"]:
                self.results["seconds"][step] = min(times)
                return output

    def quality(self, name, value):
        self.results["quality"][name] = float(value)

    def accuracy(self, predicted):
        self.quality("accuracy", np.mean(predicted == self.test_y))

    def classifier(self, make):
        """Times a scikit-learn style classifier, which `make` builds anew for each fit."""
        model = self.time("fit", lambda: make().fit(self.train_x, self.train_y))
        self.accuracy(self.time("predict", lambda: model.predict(self.test_x)))
        self.time("proba", lambda: model.predict_proba(self.test_x))
        row = self.test_x[:1]
        self.time("one row", lambda: model.predict(row))
        return model
