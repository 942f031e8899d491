"""Write the synthetic example: 300 made-up people in four clubs, a third of them labelled."""

import random
from itertools import combinations
from pathlib import Path

CLUBS = ["chess"] * 105 + ["choir"] * 85 + ["rowing"] * 65 + ["theatre"] * 45
CHANCE_WITHIN, CHANCE_BETWEEN = 0.07, 0.006


def main(folder):
    rng = random.Random(1)
    clubs = sorted(CLUBS, key=lambda _: rng.random())
    edges = [
        f"p{a:03},p{b:03}"
        for a, b in combinations(range(len(clubs)), 2)
        if rng.random() < (CHANCE_WITHIN if clubs[a] == clubs[b] else CHANCE_BETWEEN)
    ]
    labels = [f"p{person:03},{clubs[person]}" for person in range(0, len(clubs), 3)]
    (folder / "synthetic-edges.csv").write_text("\n".join(["source,target", *edges, ""]))
    (folder / "synthetic-labels.csv").write_text("\n".join(["node,label", *labels, ""]))


if __name__ == "__main__":
    main(Path(__file__).parent)
