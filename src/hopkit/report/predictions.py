"""The sections about a prediction: its score, how that was measured, and its reasons."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_words
from hopkit.graph.keys import edge_keys, from_keys
from hopkit.graph.pairs import as_pairs
from hopkit.layout.degrees import DegreeChart
from hopkit.report import charts
from hopkit.report.parts import Section, Table
from hopkit.tasks.links.reasons import reasons

ROWS = 15
_METRICS = {"rmse": "RMSE", "mae": "MAE", "r2": "R²", "auc": "AUC", "accuracy": "Accuracy"}
_BASELINES = {"majority": "commonest label", "mean": "mean value"}


def _metric(name: str) -> str:
    words = name.replace("_given_count", ", told the count").replace("_f1", "-F1").replace("_", " ")
    return _METRICS.get(name, words[:1].upper() + words[1:])


def _interval(score: float, margin: float) -> str:
    digits = 3 if abs(score) < 10 else 1
    return f"{score:,.{digits}f}" + (f" ± {margin:,.{digits}f}" if np.isfinite(margin) else "")


def cross_validation(scores: pd.DataFrame, samples: str, tuning: str) -> Section:
    """From an estimator's `evaluate`."""
    errors, n_folds = pd.DataFrame(scores.attrs["errors"]), scores.attrs["n_folds"]
    margins = (errors * stats.t.ppf(0.975, n_folds - 1)).rename(columns=_BASELINES)
    means, first = scores[errors.columns].rename(columns=_BASELINES), scores.index[0]
    cells = {x: list(map(_interval, means[x], margins[x][means.index])) for x in means}
    table = pd.DataFrame({"score": scores.index.map(_metric), **cells})
    protocol = (
        f"The known {samples} were dealt into {n_folds} folds, and each fold was predicted from "
        "the "
        f"others. {tuning} Intervals are 95%, from the spread over the folds. The score holds for "
        f"other {samples} only as far as the known ones are typical of them."
    )
    title = _metric(first) + " (lower is better)" * (first == "rmse")
    tiles = {
        f"{_metric(first)}, {name}".replace("_", " "): _interval(means.loc[first, name], np.nan)
        for name in means
    }
    chart = charts.intervals(means.loc[first], margins.loc[first], "model", title)
    return Section("Score", [protocol], tiles, charts=[chart], tables=[Table.of(table)])


def link_validation(model: Any, metric: str) -> Section:
    if (result := model.validation_) is None:
        return Section(
            "Score",
            [
                f"There are too few links to validate on, so {model.method_} was used without a "
                "score."
            ],
        )
    table = result.table.sort_values(metric, ascending=False)
    name = f"NDCG@{model.k}" if metric == "ndcg" else "AUC"
    margins = stats.norm.ppf(0.975) * table[f"{metric}_error"]
    how = (
        f"Each of {result['n_users']:,} users got a list of {model.k}, drawn from all nodes, and "
        "NDCG tells how high the hidden links stood in it."
        if metric == "ndcg"
        else "AUC is the chance that a hidden link scores above a random unlinked pair."
    )
    protocol = (
        f"Links were hidden {result.protocol}, and every method was fitted without them. {how} "
        "That scored "
        f"{result['n_pairs']:,} new pairs, and left out {result['n_newcomers']:,} with a newcomer "
        "and "
        f"{result['n_repeats']:,} repeats. Intervals are 95%. The same links chose the method, "
        "which was then fitted to the whole graph."
    )
    marks = [
        "chosen" if x == model.method_ else "tied with it" * (x in model.tied_) for x in table.index
    ]
    rows = {
        "method": table.index.str.replace("_", " "),
        name: list(map(_interval, table[metric], margins)),
        "verdict": marks,
    }
    others = table[metric].drop(model.method_)
    tiles = {f"{name}, {model.method_}".replace("_", " "): f"{result[metric]:.3f}"}
    tiles |= {f"{name}, best other method": f"{others.max():.3f}"} if len(others) else {}
    chart = charts.intervals(table[metric], margins, model.method_, name)
    return Section(
        "Score", [protocol], tiles, charts=[chart], tables=[Table.of(pd.DataFrame(rows))]
    )


def suggestions(table: pd.DataFrame, is_symmetric: bool) -> Section:
    about = "A reason is the closest tie that the two nodes have. The model weighs many such facts."
    best = table.sort_values("score", ascending=False, kind="stable").drop_duplicates("source")
    shown = best.head(2 * ROWS).astype({"source": str, "target": str})
    is_mirror = (
        shown[["source", "target"]].apply(frozenset, axis=1, result_type="reduce").duplicated()
    )
    shown = shown[~(is_mirror & is_symmetric)].head(ROWS)
    shown = shown.assign(target=shown.pop("name")) if "name" in shown else shown
    return Section(
        "Reasons",
        [about],
        tables=[Table.of(shown, f"The best of {len(table):,} suggestions, one to a source")],
    )


def _examples(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Some predicted rows, from the surest to the least sure."""
    new = table[~table["known"]].drop(columns=["known", "evidence"], errors="ignore")
    by = "confidence" if "confidence" in new else new.columns[-1]
    new = new.sort_values(by, ascending=False, kind="stable")
    spaced = np.unique(np.linspace(0, len(new) - 1, min(ROWS, len(new))).astype(int))
    shown = new.iloc[spaced].astype({x: str for x in ("source", "target", "label") if x in new})
    return shown, f"{len(shown)} of {len(new):,} predictions, from the highest {by} to the lowest"


def node_reasons(model: Any, table: pd.DataFrame) -> Section:
    """`table` has the rows that predict-nodes writes."""
    graph, (shown, caption) = model.graph_, _examples(table)
    known, links = table[table["known"]], graph.plain().to_scipy()
    known_at, facts = graph.positions(known.index), []
    for node, row in zip(graph.positions(shown.index), shown.to_dict("records"), strict=True):
        near, where = links[[node]].indices, "neighbours"
        if not np.isin(known_at, near).any():
            near, where = links[near].indices, "nodes two links away"
        around = known[np.isin(known_at, near)]
        if not (n := around.index.nunique()):
            facts.append("No known node is within two links")
        elif "label" in row:
            n_alike = (around["label"].astype(str) == row["label"]).sum()
            facts.append(f"Known {where} with this label: {n_alike} of {n}")
        else:
            means = ", ".join(f"{mean:,.4g}" for mean in around[shown.columns].mean())
            facts.append(f"Mean of known {where} ({n}): {means}")
    names = as_words(shown.index).map(str)
    shown = pd.concat(
        [pd.DataFrame({"node": names}), shown.reset_index(drop=True).assign(surroundings=facts)],
        axis=1,
    )
    tried = model.scores_.dropna().drop("combined", errors="ignore")
    tried = pd.DataFrame(
        {
            "learner": tried.index,
            "score alone": tried["score"],
            "verdict": np.where(tried["chosen"], "chosen", ""),
        }
    )
    tables = [
        Table.of(
            tried, "What was tried. These scores guided the choice, so they run a little high"
        ),
        Table.of(shown, caption, names),
    ]
    return Section("Reasons", [f"The predictions come from: {model.features_}."], tables=tables)


def pair_reasons(graph: Graph, table: pd.DataFrame) -> Section:
    shown, caption = _examples(table)
    about = (
        "Boosted trees learn from the two nodes' neighbours, the paths between them and the known "
        "labels at each end. "
        "A pair's own edge is never among its features."
    )
    if len(shown):
        about += " The tie below is one such fact."
        pairs, plain = as_pairs(graph, shown), graph.plain()
        keys = edge_keys(*plain.endpoints(), False)
        is_other = ~np.isin(keys, edge_keys(*pairs, False))
        others = Graph(graph.ids, from_keys(keys[is_other], graph.n_nodes, False))
        names = np.array(list(map(str, graph.ids.get_level_values(-1))), object)
        ties = reasons(others, pairs, names).str.replace(
            r"(?s).* has \d+ links?$", "none nearby", regex=True
        )
        shown = shown.assign(tie=ties.to_numpy())
    return Section("Reasons", [about], tables=[Table.of(shown, caption)])


def graph_reasons(model: Any, patterns: pd.DataFrame) -> Section:
    about = (
        f"The predictions come from: {model.method_}. {len(patterns):,} neighbourhoods go with the "
        "label at a false discovery rate of 5%. "
        "C(N O) is a node C with the neighbours N and O; [2] is an edge's label, and * a node "
        "without a label."
    )
    shown = (
        patterns.drop(columns=["p_value", "direction"])
        .head(ROWS)
        .rename(columns={"support": "graphs", "with": "with it"})
    )
    shown = shown.astype({"class": str} if "class" in shown else {}).assign(
        q_value=shown["q_value"].map("{:.1g}".format)
    )
    return Section(
        "Reasons",
        [about],
        tables=[
            Table.of(
                shown,
                "The clearest, with the class's share or the mean value among graphs with and "
                "without each",
            )
        ],
    )


def set_shape(graphs: Any) -> Section:
    tiles = {"graphs": f"{len(graphs):,}", "mean nodes": f"{graphs.n_nodes.mean():,.1f}"}
    tiles |= {
        "mean edges": f"{graphs.n_edges.mean():,.1f}",
        "most nodes": f"{graphs.n_nodes.max():,}",
    }
    chart = DegreeChart.of(graphs.n_nodes)
    return Section(
        "Shape",
        tiles=tiles,
        charts=[
            charts.counts(chart, "Nodes", "Graphs" + " of at least this size" * chart.has_tail)
        ],
    )
