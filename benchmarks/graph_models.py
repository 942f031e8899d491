"""The accuracy of each kernel, and of the default classifier, on the TUDataset paper's sets."""

from functools import partial

import numpy as np
from sklearn.model_selection import KFold, train_test_split
from sklearn.svm import SVC

import hopkit as hk
from benchmarks import datasets
from benchmarks.harness import Row
from hopkit.engine.runner import each

SETS = ["ENZYMES", "IMDB-BINARY", "IMDB-MULTI", "NCI1", "PROTEINS", "REDDIT-BINARY"]
PUBLISHED = {  # Morris et al., 2020
    "WL": [50.8, 72.4, 50.5, 84.2, 72.6, 73.3],
    "WL-OA": [56.4, 73.3, 49.9, 85.0, 73.4, 88.3],
    "Graphlet": [29.5, 59.8, 39.5, 66.0, 71.6, 59.7],
    "Shortest path": [39.3, 58.4, 39.4, 74.2, 75.6, 84.5],
    "GIN": [39.3, 73.0, 49.6, 78.3, 72.2, 90.4],
}
KERNELS = {
    "WL": [hk.WeisfeilerLehmanKernel(n) for n in range(1, 6)],
    "WL-OA": [hk.WeisfeilerLehmanKernel(n, kind="assignment") for n in range(1, 6)],
    "Graphlet": [hk.GraphletKernel(node_labels=True)],
    "Shortest path": [hk.ShortestPathKernel()],
}
COSTS, REPEATS = 10.0 ** np.arange(3, -4, -1), 3


def one_kernel(kind, name):
    """The paper's protocol: the depth and cost are chosen on a tenth of each training fold."""
    graphs, y = datasets.graph_set(name)
    grams = [kernel.set_params(normalize=True).fit_transform(graphs) for kernel in KERNELS[kind]]

    def accuracy(fold):
        train, check = train_test_split(fold[0], test_size=0.1, random_state=0)
        trials = []
        for gram in grams:
            own, others = gram[np.ix_(train, train)], (check, fold[1])
            for cost in COSTS:
                model = SVC(C=cost, kernel="precomputed").fit(own, y[train])
                trials.append([model.score(gram[np.ix_(x, train)], y[x]) for x in others])
        return max(trials, key=lambda trial: trial[0])[1]

    splits = (KFold(10, shuffle=True, random_state=seed).split(y) for seed in range(REPEATS))
    folds = [fold for split in splits for fold in split]
    return lambda: np.mean(each(accuracy, folds, "Folds"))


def classifier(_, name):
    graphs, y = datasets.graph_set(name)
    return lambda: hk.GraphClassifier().evaluate(graphs, y).loc["accuracy", "model"]


def beside_published(accuracy, kind, name):
    published = [row[SETS.index(name)] for own, row in PUBLISHED.items() if kind in (own, None)]
    return f"accuracy {100 * accuracy:.1f}; published {max(published)}"


def rows():
    row = partial(Row, quality=beside_published)
    return [
        *(row(f"GraphClassifier: {x}", {"hopkit": classifier}, (None, x)) for x in SETS),
        *(row(f"{k}: {x}", {"hopkit": one_kernel}, (k, x)) for k in KERNELS for x in SETS),
    ]
