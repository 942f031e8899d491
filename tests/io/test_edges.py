import csv
import io

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hopkit as hk
from tests.support import pairs


def test_leading_zeros_make_other_names(read):
    g = read("007 7 / 7 8 / 08 8")
    assert (list(g.ids), g.n_edges, len(g.looped)) == (["007", "08", "7", "8"], 3, 0)


def test_names_that_look_missing(read):
    g = read("NA EU / null EU / nan None")
    assert (list(g.ids), g.n_edges) == (["EU", "NA", "None", "nan", "null"], 3)


def test_wide_ids_keep_their_digits(read):
    wide = ["9007199254740992", "9007199254740993", "4294967297", "18446744073709551615"]
    for names in (wide, wide[:3]):
        g = read(" / ".join(f"{name} 1 0.5" for name in names))
        assert sorted(map(str, g.ids)) == sorted(["1", *names])
        assert hk.degree(g).max() == len(names)


@pytest.mark.parametrize(
    ("name", "is_integer"),
    [
        *[(name, True) for name in ("0", "-5", str(2**63 - 1), str(1 - 2**63))],
        *[(name, False) for name in ("-0", "+7", "0x10", "1e3", "1_0", "-", "٣", str(2**63))],
    ],
)
def test_ids_are_integers_only_if_all_survive_the_round_trip(read, name, is_integer):
    g = read(f"1,2 / 2,{name}")
    assert (g.ids.dtype.kind == "i", name in map(str, g.ids)) == (is_integer, True)


def test_hash_signs_in_names(read):
    assert pairs(read("# languages / C# Java / Java F# / Java F")) == [
        ("C#", "Java"),
        ("F", "Java"),
        ("F#", "Java"),
    ]
    assert pairs(read("#python,#java / #java,#c")) == [("#c", "#java"), ("#java", "#python")]
    assert pairs(read('a,b / "# quoted",a')) == [("# quoted", "a"), ("a", "b")]


def test_a_spreadsheet_export(read):
    g = read(b'\xef\xbb\xbfsource,target\r\n"Lyon, FR",Oslo\r\nOslo,New York\r\n')
    assert (list(g.ids), g.n_edges) == (["Lyon, FR", "New York", "Oslo"], 2)
    assert read(b"\xef\xbb\xbfa b\nb c\nc a\n").n_nodes == 3


@pytest.mark.parametrize(
    "text",
    [
        "source,target,weight / a,b,1.5 / b,c,1200",
        "source\ttarget\tweight / a\tb\t1.5 / b\tc\t1200",
        "source;target;weight / a;b;1,5 / b;c;1.200,0",
        'source,target,weight / a,b,1.5 / b,c,"1,200"',
        "source|target|weight / a|b|1.5 / b|c|1.2e3",
        "  source   target weight /   a \t b   1.5  / b c 1200",
        "Weight , TO , From / 1.5 , b , a / 1200 , c , b",
        '"source", "target", "weight" / "a", "b", "1.5" / "b", "c", "1200"',
        "source,target,weight, / a,b,1.5, / b,c,1200,",
        "source,target,weight / a,b,1.5, / b,c,1200,",
        "source,target,weight, / a,b,1.5 / b,c,1200",
        "My network /  / source,target,weight / a,b,1.5 / ,, /    / b,c,1200 / ,,",
        "Report,, / Exported,today, / source,target,weight / a,b,1.5 / b,c,1200",
        "sep=; / source;target;weight / a;b;1.5 / b;c;1200",
        "% x, y, z / source,target,weight / a,b,1.5 / # it's, \"odd, here / #note / b,c,1200",
        "#node1\tnode2\tweight / a\tb\t1.5 / b\tc\t1200",
        "source target weight / a b 1.5 / # three words /   # indented one / b c 1200",
        ",source,target,weight / 0,a,b,1.5 / 1,b,c,1200",
        '"from" "to" "weight" / "1" "a" "b" 1.5 / "2" "b" "c" 1200',
        "left,right,weight / a,b,1.5 / b,c,1200",
        "a b {'weight': 1.5} / b c {'weight': 1200}",
        "# made by NetworkX / a,b,{'weight': np.float64(1.5)} / b,c,{'weight': 1200}",
        "``` / source,target,weight / a,b,1.5 / b,c,1200 / ```",
        b"source,target,weight\ra,b,1.5\rb,c,1200",
    ],
)
def test_files_as_people_save_them(read, text):
    assert read(text).edges.to_numpy().tolist() == [["a", "b", 1.5], ["b", "c", 1200]]


NAMES = st.text("ab07é #%,;|\"'-=", min_size=1, max_size=4).filter(
    lambda name: name == name.strip() and not name.startswith("'")
)


@settings(max_examples=150)
@given(st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=8), st.sampled_from(",;\t "))
def test_what_the_csv_module_quotes_is_read_back(read, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([("from", "to"), *rows])
    g = read(text.getvalue().encode(), directed=True)
    assert {(str(source), str(target)) for source, target in pairs(g)} == set(rows)


@settings(max_examples=400)
@given(st.text('ab1 0,;\t\n\r"#{}', max_size=30), st.sampled_from([None, True, False]))
def test_any_text_gives_a_graph_or_one_line(read, text, header):
    try:
        assert read(text.encode(), header=header).n_edges > 0
    except hk.HopkitError as error:
        assert "edges.txt" in str(error)
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("text", "n_edges"),
    [
        ("id_1,id_2 / x,y", 1),
        ("Protein1 Protein2 / x y", 1),
        ("FromNodeId ToNodeId / x y", 1),
        ("foo bar / 1 2", 1),
        ("foo,bar,score / x,y,0.5", 1),
        ("foo bar / bar x", 2),
        ("1 2 / 3 4", 2),
        ("foo bar 1 / x y 2", 2),
        ("user1,item1 / user1,item2", 2),
        ("s a / source target / a s2", 3),
    ],
)
def test_header_or_data(read, text, n_edges):
    assert read(text).n_edges == n_edges


@pytest.mark.parametrize("text", ["foo bar / x y", "node1,node2 / node2,node3"])
def test_an_undecided_header_names_both_options(read, text):
    with pytest.raises(hk.HopkitError, match="--header or --no-header"):
        read(text)
    assert [read(text, header=header).n_edges for header in (True, False)] == [1, 2]


@pytest.mark.parametrize(
    ("header", "chosen"),
    [
        ("subject,from,to,date", ("from", "to")),
        ("node1,node2,start,end", ("node1", "node2")),
        ("user1,user2,from,to", ("user1", "user2")),
        ("departure,arrival,origin,destination", ("origin", "destination")),
        ("user,item,target,source", ("source", "target")),
        ("gene,disease,start,end", ("gene", "disease")),
    ],
)
def test_the_ids_are_a_matching_pair_of_columns(read, header, chosen):
    assert read(f"{header} / 1,2,3,4").id_columns == chosen


def test_bars_inside_names_and_blanks_in_a_list_of_nodes(read, write):
    assert read("sp|P1|A sp|P2|B / sp|P2|B sp|P3|C").n_nodes == 3
    names = write("node / New York / San Jose / Rome", "nodes.txt")
    assert list(read("from,to / Oslo,Rome", nodes=names).ids) == [
        "New York",
        "Oslo",
        "Rome",
        "San Jose",
    ]


def test_repeated_edges(read):
    text = "a b 2 / b a 3 / a b 4 / b c 1"
    g = read(text, weight=2)
    assert (g.n_edges, g.n_merged) == (2, 2)
    for rule, weight in {"sum": 9, "max": 4, "last": 4, "first": 2, "min": 2, "mean": 3}.items():
        assert read(text, weight=2, duplicates=rule).edges["weight"].tolist() == [weight, 1]
    assert read(text, weight=2, directed=True).edges["weight"].tolist() == [6, 3, 1]
    plain = read(text)
    assert (plain.weighted, hk.degree(plain)["a"]) == (False, 1)
    assert plain.edges["count"].tolist() == [3, 1]
    assert plain.events["column_2"].tolist() == [2, 4, 3, 1]


def test_an_edge_written_both_ways_counts_once_unless_times_differ(read):
    assert read("a b 2 / b a 2", weight=2).edges["weight"].tolist() == [2]
    assert read("a b 2 5 / b a 2 6", weight=2, time=3).edges["weight"].tolist() == [4]


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-02-13", "2024-01-02"),
        ("13/02/2024", "02/01/2024"),
        ("2/13/2024", "1/2/2024"),
        ("13.02.24", "02.01.24"),
        ("13 Feb 2024", "2 Jan 2024"),
        ("2024-02-13T01:00:00+01:00", "2024-01-02T00:00:00Z"),
    ],
)
def test_rows_with_times_are_events_in_order(read, dates):
    events = read(f"from,to,Timestamp / a,b,{dates[0]} / b,a,{dates[1]}").events
    assert events["time"].tolist() == [pd.Timestamp("2024-01-02"), pd.Timestamp("2024-02-13")]
    assert events["source"].tolist() == ["b", "a"]


def test_other_columns_keep_their_kind(read):
    edges = read("from,to,km,zip,note / a,b,1.5,01234,NA / b,c,NA,99999,x").edges
    assert edges["km"].isna().tolist() == [False, True]
    assert edges[["zip", "note"]].to_numpy().tolist() == [["01234", "NA"], ["99999", "x"]]


def test_columns_can_be_picked(read):
    g = read("w,x,y,z / 5,a,b,c", source="Z", target=1, weight="w", directed=True)
    assert g.edges.to_numpy().tolist() == [["c", "a", 5, "b"]]
    assert not read("from,to,weight / a,b,-1", weight=False).weighted


def test_gzip_parquet_encodings_and_networkx_output(write, tmp_path):
    expected = [("Zoë", "a")]
    assert pairs(hk.read_graph(write("from,to / Zoë,a", "e.CSV.GZ"))) == expected
    assert pairs(hk.read_graph(write("from,to / Zoe\u0308,a"))) == expected
    for encoding in ("cp1252", "utf-16"):
        path = write("from,to\nZoë,a".encode(encoding))
        assert pairs(hk.read_graph(path, encoding=encoding)) == expected
    pd.DataFrame(expected, ["x"], ["from", "to"]).to_parquet(tmp_path / "e.parquet")
    assert pairs(hk.read_graph(tmp_path / "e.parquet")) == expected
    nx.write_edgelist(nx.karate_club_graph(), tmp_path / "karate")
    assert hk.read_graph(tmp_path / "karate").edges["weight"].sum() == 231


def test_a_node_table_adds_attributes_and_isolated_nodes(read, write):
    g = read("1 2 / 2 3", nodes=write("Label,Id / one,1 / nine,9", "nodes.csv"))
    assert g.nodes["Label"].dropna().to_dict() == {1: "one", 9: "nine"}
    assert hk.degree(g).to_dict() == {1: 1, 2: 2, 3: 1, 9: 0}


def test_a_file_of_many_blocks(read):
    rows = [f"{node}\t{node * 7 % 300_001}" for node in range(300_001)]
    rows[200_000:200_000] = ["# a\tcomment", ""]
    g = read("\n".join(rows), directed=True)
    assert pairs(g) == [(node, node * 7 % 300_001) for node in range(300_001)]
    with pytest.raises(hk.HopkitError, match="line 300004: '5' has 1 field"):
        read("\n".join([*rows, "5"]))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (b"", {}, "edges.txt is empty"),
        ("# only a comment", {}, "is empty"),
        ("source,target", {}, "no edges"),
        ("a b / c / b d", {}, "line 2: 'c' has 1 field"),
        ("c / a b / b d", {}, "line 1: 'c' has 1 field"),
        ("# x /  / a,b / b,c / c,d,e", {}, "line 5: 'c,d,e' has 3 fields"),
        ("a,b / b, / b,c", {}, "line 2: an id is missing"),
        ('a,b / b,"c / c,d', {}, "line 2: a quote is never closed"),
        *[
            (f"a b 1 / b c {bad} / c d 1", {"weight": 2}, f"line 2: edge b-c has weight '?{bad}")
            for bad in ("-1", "nan", "inf", "heavy")
        ],
        ('from,to,weight / a,b,"1,234"', {}, "'1,234', which is not a plain number"),
        ("from,to,time / a,b,01/02/2024", {}, "day first or month first"),
        ("from,to,time / a,b,1 / a,b,2 / a,b,soon", {}, "line 4: the time 'soon'"),
        ("x,from,to,sender,receiver / 1,2,3,4,5", {}, "from and to or sender and receiver"),
        ("from,to / -,- / 1,2", {}, "line 2: '-' looks like a unit"),
        ("from,to / 1,2.0 / 2,3.0", {}, "would be different nodes"),
        ("a b / b a", {"duplicates": "error"}, "line 2: edge b-a is a repeat"),
        ("from,to / a,b", {"weight": "km"}, "no weight column 'km'"),
        (b"a,b\nb,Zo\xeb\n", {}, "line 2 is not UTF-8.*--encoding"),
        ("%%MatrixMarket matrix / 2 2 1 / 1 2 5", {}, "Matrix Market"),
        pytest.param("a" * 2**21 + ",b", {}, "longer than the limit", id="long"),
    ],
)
def test_bad_files(read, text, options, message):
    with pytest.raises(hk.HopkitError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("path", "n_nodes", "n_edges"),
    [
        ("node/ppi/edges.csv.gz", 3890, 37845 + 894),
        ("node/airports-usa/usa-airports.edgelist", 1190, 13599),
        ("link/usair/USAir.txt", 332, 2126),
        ("link/ca-grqc/ca-GrQc.txt.gz", 5242, 14484 + 12),
        ("link/bitcoin-alpha/soc-sign-bitcoinalpha.csv.gz", 3783, 14124),
        ("link/movielens-small/ratings.csv.gz", 610 + 9724, 100836),
        ("formats/string/string_interactions.tsv.gz", 101, 3561),
    ],
)
def test_public_files(data, path, n_nodes, n_edges):
    g = hk.read_graph(data / path)
    assert (g.n_nodes, g.n_edges) == (n_nodes, n_edges)
