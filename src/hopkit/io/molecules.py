"""Molecules from SMILES, parsed by RDKit."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from hopkit.errors import HopkitError
from hopkit.graph.build_set import build_set
from hopkit.graph.graph_set import LABEL, GraphSet


def from_smiles(
    smiles: Iterable[str],
    *,
    ids: Any = None,
    where: Callable[[int], str] = lambda row: f"molecule {row}: ",
) -> GraphSet:
    """A graph for each molecule, without its hydrogens.

    Atoms are labelled by element, with the attributes charge, hydrogens and aromatic. Bonds are
    labelled single, double, triple or aromatic.
    """
    try:
        from rdkit import Chem, rdBase
    except ImportError as error:
        raise HopkitError("reading SMILES needs RDKit: pip install rdkit") from error

    if isinstance(smiles, str):
        raise HopkitError(f"expected a list of SMILES, such as [{smiles!r}]")
    sizes: list[int] = []
    atoms: list[tuple[Any, ...]] = []
    bonds: list[tuple[Any, ...]] = []
    with rdBase.BlockLogs():
        for row, text in enumerate(smiles):
            molecule = Chem.MolFromSmiles(text) if isinstance(text, str) and text else None
            if molecule is None:
                raise HopkitError(f"{where(row)}{text!r} is not valid SMILES")
            first = len(atoms)
            sizes.append(molecule.GetNumAtoms())
            for x in map(molecule.GetAtomWithIdx, range(sizes[-1])):
                atoms.append(
                    (x.GetSymbol(), x.GetFormalCharge(), x.GetTotalNumHs(), x.GetIsAromatic())
                )
            for x in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
                bonds.append(
                    (
                        first + x.GetBeginAtomIdx(),
                        first + x.GetEndAtomIdx(),
                        x.GetBondType().name.lower(),
                    )
                )
    edges = pd.DataFrame(bonds, columns=["source", "target", LABEL])
    return build_set(
        np.array(sizes, np.int64),
        edges["source"].to_numpy(np.uint32),
        edges["target"].to_numpy(np.uint32),
        nodes=pd.DataFrame(atoms, columns=[LABEL, "charge", "hydrogens", "aromatic"]),
        edges=edges[[LABEL]],
        ids=ids,
    )
