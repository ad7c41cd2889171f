"""Reading a file into a matrix of features and a vector of targets."""

from pathlib import Path

import numpy as np

from measure import Job


def pandas(case):
    import pandas as pd

    path = Path(case.request[case.settings["in"]]) / case.settings["file"]
    header = 0 if case.settings["header"] else None

    def read():
        table = pd.read_csv(path, header=header)
        target = table.pop(table.columns[-1])
        return table.select_dtypes("number").to_numpy(case.train_x.dtype), target.to_numpy()

    # The frame alone is less than a model needs, but is what users know as reading.
    case.time("read", lambda: pd.read_csv(path, header=header))
    records, targets = read()
    case.quality("rows", len(targets))
    case.quality("sum", np.nansum(records, dtype=np.float64))


def job(name, data, file, header, place="source"):
    return Job(f"read {name}", "read", [data], {"pandas": pandas}, {"in": place, "file": file, "header": header})


JOBS = [
    job("covtype.data", "covertype", "covertype/covtype.data", header=False),
    job("Kaggle train.csv", "covertype-15k", "covertype/train.csv", header=True),
    job("superconductor train.csv", "superconductors", "superconductivity/train.csv", header=True),
    job("words", "words:200000x20x7", "table.csv", header=True, place="folder"),
]
