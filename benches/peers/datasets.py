"""The benchmark data, by name. Every fifth row is held out.

Real data is read from the folder given as --data. Generated data is named KIND:ROWSxCOLUMNSxCLASSES,
where KIND is continuous, few-valued, mostly-zero, missing or words. The last also writes a CSV file.
"""

import csv

import numpy as np
import pandas as pd

STUDY_FEATURES = """range_fie gmean_atomic_radius wtd_entropy_ThermalConductivity
wtd_mean_ElectronAffinity wtd_mean_ThermalConductivity wtd_range_fie std_Density
wtd_range_atomic_radius std_Valence gmean_fie std_ElectronAffinity wtd_mean_atomic_mass
std_atomic_mass std_ThermalConductivity wtd_gmean_FusionHeat gmean_FusionHeat wtd_range_Density
mean_ThermalConductivity gmean_ThermalConductivity wtd_entropy_ElectronAffinity""".split()


def superconductors(folder, variant):
    table = pd.read_csv(folder / "superconductivity/train.csv")
    warm = table.pop("critical_temp") >= 30
    return table[STUDY_FEATURES] if variant == "20" else table, warm


def elements(folder, _):
    table = pd.read_csv(folder / "superconductivity/unique_m.csv")
    amounts = table.iloc[:, :86]
    return amounts.div(amounts.sum(axis=1), axis=0), table["critical_temp"] >= 30


def covertype(folder, variant):
    """Variants, joined by hyphens: 15k rows, or tenfold rows with jitter; numeric columns only, or
    folded indicators, perhaps with the soils cut into 10,000 levels; binary labels."""
    variants = variant.split("-")
    rows = 15_120 if "15k" in variants else None
    table = pd.read_csv(folder / "covertype/covtype.data", header=None, nrows=rows).to_numpy()
    x, y = table[:, :54], table[:, 54] - 1
    if "numeric" in variants:
        x = x[:, :10]
    if "folded" in variants:
        x = np.column_stack([x[:, :10], x[:, 10:14].argmax(axis=1), x[:, 14:].argmax(axis=1)])
    random = np.random.default_rng(0)
    if "levels" in variants:
        x[:, 11] = x[:, 11] * 250 + random.integers(250, size=len(x))
    if "tenfold" in variants:
        x, y = np.tile(x.astype(np.int16), (10, 1)), np.tile(y, 10)
        x[:, :10] += random.integers(-10, 11, size=(len(x), 10), dtype=np.int16)
    return x, y % 2 if "binary" in variants else y


def generated(kind, shape):
    """Each class is three Gaussian clumps in up to 20 mixed columns; the others are noise."""
    rows, columns, classes = map(int, shape.split("x"))
    random = np.random.default_rng(0)
    informative = min(columns, 20)
    clump = random.integers(3 * classes, size=rows)
    x = random.standard_normal((rows, columns))
    x[:, :informative] += random.standard_normal((3 * classes, informative))[clump] * 0.8
    x[:, :informative] += x[:, :informative] @ random.standard_normal((informative,) * 2) * 0.1
    if kind == "few-valued":
        x = np.round(x * 1.5)
    elif kind == "mostly-zero":
        x[x < 1.3] = 0
    elif kind in ("missing", "words"):
        x[random.random(x.shape) < 0.1] = np.nan
    elif kind != "continuous":
        raise SystemExit(f"unknown kind of data: {kind}")
    return x[:, random.permutation(columns)], clump % classes


def write_words(x, y, path):
    """As R writes a table: gaps are NA, and every fourth column holds quoted words."""
    table = pd.DataFrame(x.round(3)).add_prefix("number")
    for name in table.columns[::4]:
        levels = (table.pop(name) * 3).round().map('"level {:+.0f}"'.format, na_action="ignore")
        table[name.replace("number", "word")] = levels
    table.assign(label=y).to_csv(path, index=False, na_rep="NA", quoting=csv.QUOTE_NONE)


def write(name, source, target):
    """Writes the split as raw little-endian doubles, and returns the number of columns."""
    if ":" in name:
        x, y = generated(*name.split(":"))
        if name.startswith("words"):
            write_words(x, y, target / "table.csv")
    else:
        family, _, variant = name.partition("-")
        read = {"superconductors": superconductors, "elements": elements, "covertype": covertype}
        x, y = read[family](source, variant)
    x, y = np.asarray(x, dtype="<f8"), np.asarray(y, dtype="<f8")
    held_out = np.arange(len(y)) % 5 == 4
    # Clustering has nothing to hold out.
    training = np.ones_like(held_out) if name == "elements" else ~held_out
    for part, chosen in [("train", training), ("test", held_out)]:
        x[chosen].tofile(target / f"{part}_x")
        y[chosen].tofile(target / f"{part}_y")
    return x.shape[1]
