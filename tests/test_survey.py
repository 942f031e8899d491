"""The benchmark of everything must be able to call everything."""

import pytest

import hopkit as hk
from benchmarks.survey import jobs
from benchmarks.survey.inputs import Inputs

NEED_EXTRAS = {"from_pyg": "torch_geometric", "to_pyg": "torch_geometric", "from_smiles": "rdkit"}
DIRECTED = {"in_degree", "out_degree", "triad_census"}
INPUTS = {kind: Inputs(kind, 34) for kind in ("text ids", "directed")}


@pytest.mark.parametrize("name", jobs.names())
def test_each_public_name_has_a_job(name):
    pytest.importorskip(NEED_EXTRAS.get(name, "hopkit"))
    directed = name in DIRECTED or hk.list_measures()["graphs"].get(name) == "directed"
    result = jobs.prepared(name, INPUTS["directed" if directed else "text ids"])()
    assert (result is None) == name.startswith("write_")
