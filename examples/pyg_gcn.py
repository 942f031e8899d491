"""Train a PyTorch Geometric GCN on hopkit's features. It needs torch and torch-geometric.

python examples/pyg_gcn.py examples/synthetic-edges.csv examples/synthetic-labels.csv
"""

import sys

import torch
from sklearn.model_selection import train_test_split
from torch_geometric.nn import GCN

import hopkit as hk

graph = hk.read_graph(sys.argv[1])
labels = hk.read_labels(sys.argv[2], graph)
graph = graph.with_nodes(labels.index)
train, test = train_test_split(labels.index, train_size=0.5, random_state=0)
features = [hk.ProNE(32).fit_transform(graph), hk.node_features(graph, ["clustering"])]
data = hk.to_pyg(graph, x=features, y=labels, masks={"train": train, "test": test})

torch.manual_seed(0)
model = GCN(data.num_features, 64, 2, len(data.classes), dropout=0.5)
optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
for _ in range(200):
    optimizer.zero_grad()
    scores = model(data.x, data.edge_index)[data.train_mask]
    torch.nn.functional.cross_entropy(scores, data.y[data.train_mask]).backward()
    optimizer.step()

is_right = model.eval()(data.x, data.edge_index).argmax(dim=1) == data.y
print(f"Accuracy on the held-out half: {is_right[data.test_mask].float().mean():.3f}")
