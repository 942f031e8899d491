import pytest

import hopkit as hk

MATRIX = "%%MatrixMarket matrix coordinate real general / 3 2 3 / 1 1 5 / 1 2 6 / 3 2 7"


def rows(g, attributes):
    return hk.SGC(0).fit_transform(g, attributes=attributes).to_numpy().tolist()


@pytest.mark.parametrize(
    ("edges", "text", "name"),
    [
        ("0 1 / 1 2", MATRIX, "x.mtx"),
        ("1 2 / 2 3", MATRIX, "x.mtx.gz"),
        ("a b / b c", "node;x;y / c;0;7,0 / a;5;6 / b;0;0", "x.csv"),
        ("a b / b c", "node_id,feature_id,value / a,x,5 / c,y,7 / a,y,6 / a,y,6", "x.csv"),
    ],
)
def test_each_layout(read, write, edges, text, name):
    g = read(edges)
    assert rows(g, hk.read_attributes(write(text, name), g)) == [[5, 6], [0, 0], [0, 7]]


@pytest.mark.parametrize(
    ("edges", "text", "name", "message"),
    [
        ("a b / b c", MATRIX, "x.mtx", "have no names"),
        ("0 1 / 1 3", MATRIX, "x.mtx", "start at 0 or end at 3"),
        ("0 1 / 1 2", MATRIX.replace("3 2 3", "3 2 9999999999"), "x.mtx", "too short"),
        ("0 1 / 1 2", MATRIX.replace("3 2 3", "99999999999 2 3"), "x.mtx", "claims 99,999,999,999"),
        ("0 1 / 1 2", MATRIX[:-8], "x.mtx", "as Matrix Market"),
        ("a b / b c", "node,x / p,1 / q,2", "x.csv", "match no node"),
        (
            "a b / b c",
            "node,x,town / a,1,u / b,2,u / c,2,u / a,3,u",
            "x.csv",
            "several rows for 'a'",
        ),
    ],
)
def test_bad_files(read, write, edges, text, name, message):
    with pytest.raises(hk.HopkitError, match=message):
        hk.read_attributes(write(text, name), read(edges))


def test_targets(read, write):
    g, path = read("a b / b c"), write("node;x;y / a;1,5;2 / b;;3 / c;4;5", "y.csv")
    assert hk.read_targets(path, g).to_dict("index") == {
        "a": {"x": 1.5, "y": 2},
        "c": {"x": 4, "y": 5},
    }
    assert hk.read_targets(path, g, columns=["y"])["y"].tolist() == [2, 3, 5]
    with pytest.raises(hk.HopkitError, match="line 3: 'high' is not a number"):
        hk.read_targets(write("node,x / a,1 / b,high", "y.csv"), g)
