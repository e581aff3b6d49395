"""ssjoin_cl.dask on a cluster of worker processes, against brute force and one machine."""

import warnings

import dask
import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import reference
import ssjoin_cl
import ssjoin_cl.dask
from on_dask import gathered, spread
from reference import rows, text_pairs

LEFT = reference.names(300)
RIGHT = reference.names(80, seed=2) + LEFT[100:150]


def table(texts):
    years = [None if i % 11 == 0 else 2000 + i % 2 for i in range(len(texts))]
    return pd.DataFrame(
        {"name": texts, "year": years, "code": [f"c{i}" for i in range(len(texts))]}
    )


@pytest.mark.parametrize("right", [None, RIGHT], ids=["self", "two"])
@pytest.mark.parametrize(
    "measure, threshold",
    [("jaccard", "0.6"), ("cosine", "0.8"), ("containment", "0.9"), ("overlap", "14")],
)
def test_join(client, measure, threshold, right):
    sides = [spread(pd.Series(texts)) for texts in (LEFT, right) if texts]
    found = ssjoin_cl.dask.join(*sides, threshold=threshold, measure=measure)
    assert rows(gathered(found)) == text_pairs(LEFT, right, threshold, measure)


@pytest.mark.parametrize("right", [None, RIGHT], ids=["self", "two"])
@pytest.mark.parametrize("measure", ["jaccard", "cosine"])
def test_top(client, measure, right):
    sides = [spread(pd.Series(texts), 3) for texts in (LEFT, right) if texts]
    found = ssjoin_cl.dask.join(*sides, threshold=0.2, measure=measure, top=3)
    expected = reference.top(text_pairs(LEFT, right, "0.2", measure), 3, right is None)
    assert rows(gathered(found)) == expected


def test_blocks_and_labels_as_on_one_machine(client):
    keywords = {"threshold": 0.5, "column": "name", "block": "year", "id": "code"}
    keywords |= {"show": "name", "qgram": 2}
    expected = ssjoin_cl.join(table(LEFT), **keywords).to_pylist()
    assert len(expected) > 50
    assert gathered(ssjoin_cl.dask.join(spread(table(LEFT)), **keywords)).to_pylist() == expected


def test_unsorted(client):
    found = ssjoin_cl.dask.join(spread(pd.Series(LEFT)), unsorted=True)
    assert sorted(rows(gathered(found))) == text_pairs(LEFT)


def test_clusters_and_dedup(client):
    frame = spread(table(LEFT), 5)
    firsts = reference.clusters(len(LEFT), text_pairs(LEFT, threshold="0.5"))
    found = gathered(ssjoin_cl.dask.clusters(frame, column="name", threshold=0.5))
    assert found.to_pydict() == {"record": list(range(len(LEFT))), "cluster": firsts}
    by_id = gathered(ssjoin_cl.dask.clusters(frame, column="name", threshold=0.5, id="code"))
    assert by_id["cluster"].to_pylist() == [f"c{first}" for first in firsts]
    sized = {"column": "name", "threshold": 0.5, "sizes": True, "show": "code", "text": True}
    expected = ssjoin_cl.clusters(table(LEFT), **sized).to_pylist()
    assert gathered(ssjoin_cl.dask.clusters(frame, **sized)).to_pylist() == expected
    assert [row["size"] for row in expected] == [firsts.count(first) for first in firsts]
    kept = ssjoin_cl.dask.dedup(frame, column="name", threshold=0.5)
    pd.testing.assert_frame_equal(
        kept.compute(), frame.compute().iloc[reference.firsts(LEFT, "0.5")]
    )


def test_a_chain_through_every_part(client):
    lengths = [*range(10, 60, 2), *range(59, 10, -2)]
    texts = [" ".join(map(str, range(length))) for length in lengths]
    found = ssjoin_cl.dask.clusters(
        spread(pd.Series(texts)), tokens="ints", threshold=0.9, parts=12
    )
    assert gathered(found)["cluster"].to_pylist() == [0] * len(texts)


def test_parquet_with_token_sets(client, tmp_path):
    data = pa.table({"name": LEFT, "grams": [sorted(reference.qgrams(text)) for text in LEFT]})
    for i in range(12):
        pq.write_table(data[i * 25 : i * 25 + 25], tmp_path / f"part.{i}.parquet")
    for column in data.column_names:
        found = ssjoin_cl.dask.join(tmp_path, column=column, parts=3)
        assert rows(gathered(found)) == text_pairs(LEFT)
    kept = ssjoin_cl.dask.dedup(str(tmp_path), column="grams", parts=2)
    assert list(kept["name"].compute()) == [LEFT[i] for i in reference.firsts(LEFT, "0.8")]


@pytest.mark.parametrize("index", [None, "code"])
def test_parquet_with_a_saved_index(client, tmp_path, index):
    frame = table(LEFT).set_index(index) if index else table(LEFT)
    dd.from_pandas(frame[["name"]], npartitions=2, sort=False).to_parquet(tmp_path)
    keywords = {"column": "name", "id": index} if index else {}
    expected = [(f"c{i}", f"c{j}", s) if index else (i, j, s) for i, j, s in text_pairs(LEFT)]
    assert rows(gathered(ssjoin_cl.dask.join(tmp_path, **keywords))) == expected
    assert rows(ssjoin_cl.join(tmp_path, **keywords)) == expected


def test_parquet_shards_that_differ(client, tmp_path):
    shards = [
        {"name": ["oak", "Oak"], "note": [None, None], "code": [1, 2]},
        {"name": ["elm"], "note": ["x"], "code": ["c"], "licence": ["MIT"]},
    ]
    for i, shard in enumerate(shards):
        pq.write_table(pa.table(shard), tmp_path / f"part.{i}.parquet")
    (tmp_path / "_SUCCESS").touch()
    kept = gathered(ssjoin_cl.dask.dedup(tmp_path, column="name")).to_pydict()
    assert kept == {
        "name": ["oak", "elm"],
        "note": [None, "x"],
        "code": ["1", "c"],
        "licence": [None, "MIT"],
    }
    with pytest.warns(RuntimeWarning, match="'licence' is missing"):
        found = ssjoin_cl.dask.join(tmp_path, tmp_path, column="name", block="licence")
    assert rows(gathered(found)) == [(2, 2, 1.0)]


def test_typed_keys(client, tmp_path):
    days = pd.to_datetime(["2020-03-04", "2020-03-05", "2020-03-04"])
    shops = {"name": ["oak"] * 3, "zip": ["01234", "01234", "1234"], "day": days.as_unit("ns")}
    table = pa.table(shops | {"long": [2**60, None, 2**60 + 1]})
    pq.write_to_dataset(table, tmp_path, partition_cols=["zip"])
    ours = {"name": ["oak"], "zip": ["01234"], "day": days[1:2].as_unit("s"), "long": [2**60 + 1]}
    for block, partners in {"zip": [0, 1], "day": [1], "long": [2]}.items():
        found = ssjoin_cl.dask.join(
            spread(pd.DataFrame(ours)), tmp_path, column="name", block=block
        )
        assert rows(gathered(found)) == [(0, j, 1.0) for j in partners]
    kept = ssjoin_cl.dask.dedup(tmp_path, column="name", block="zip")
    kept.to_parquet(tmp_path / "_kept", write_index=False)
    written = pq.read_table(tmp_path / "_kept", columns=["zip", "long"]).to_pydict()
    assert written == {"zip": ["01234", "1234"], "long": [2**60, 2**60 + 1]}


def test_keys_that_are_numbers_agree_by_value_across_partitions(client):
    def keyed(*keys):
        return spread(pd.DataFrame({"name": "oak", "key": keys}), 2)

    ours = keyed("1987", "-3", "02134", "7.50")
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        theirs = keyed("7.5", "2134", "3", "1987.0")
        found = ssjoin_cl.dask.join(ours, theirs, column="name", block="key")
    assert rows(gathered(found)) == [(0, 3, 1.0), (3, 0, 1.0)]
    with pytest.warns(RuntimeWarning, match="share no block key"):
        assert len(ssjoin_cl.dask.join(ours, keyed("3", "2134"), column="name", block="key")) == 0


def test_the_workers_skip_pairs(client):
    def record_summaries():
        ssjoin_cl.devices()  # the extension needs the ICD loader
        from ssjoin_cl import _native

        def recording(*arguments):
            outcome = recording.visit(*arguments)
            recording.seen.append(outcome[3])
            return outcome

        recording.visit, recording.seen, _native.query_visit = _native.query_visit, [], recording

    def stop_recording():
        from ssjoin_cl import _native

        recording, _native.query_visit = _native.query_visit, _native.query_visit.visit
        return recording.seen

    client.run(record_summaries)
    try:
        ssjoin_cl.dask.clusters(spread(pd.Series(LEFT), 1)).compute()
        ssjoin_cl.dask.join(spread(pd.Series(LEFT), 1), top=1).compute()
    finally:
        seen = [text for texts in client.run(stop_recording).values() for text in texts]
    assert sum('"pairs":null' in text for text in seen) >= 2


def test_partitions_that_mix_strings_and_numbers(client):
    frame = pd.DataFrame({"name": [1984, 7, "1984", 7.0], "code": [1, 2, "c", 4]}, dtype=object)
    with dask.config.set({"dataframe.convert-string": False}):
        mixed = spread(frame, 2)
        found = ssjoin_cl.dask.join(mixed, column="name", id="code")
        named = ssjoin_cl.dask.clusters(mixed, column="name", id="code")
    assert rows(gathered(found)) == [("1", "c", 1.0), ("2", "4", 1.0)]
    assert gathered(named).to_pydict() == {"record": [*"12c4"], "cluster": [*"1212"]}


def test_a_text_file(client, tmp_path):
    path = tmp_path / "in.csv"
    path.write_text("Export\nZip;Name\n01;oak\n02;NA\n03;Oak\n04;NA\n")
    with pytest.warns(RuntimeWarning, match="line 2: this is the header"):
        kept = ssjoin_cl.dask.dedup(path, column="name", na="NA")
    assert gathered(kept).to_pydict() == {"Zip": ["01", "02", "04"], "Name": ["oak", "NA", "NA"]}
    path.write_text("oak\nelm\n")
    found = ssjoin_cl.dask.join(path, spread(pd.Series(["Elm"])), format="lines")
    assert rows(gathered(found)) == [(1, 0, 1.0)]


def test_inputs_that_share_no_key_get_one_warning(client):
    def dated(*days):
        return spread(pd.DataFrame({"name": ["oak", "a much longer name"], "day": days}), 2)

    ours = dated("2020-03-04", "2020-03-05")
    with pytest.warns(RuntimeWarning, match="(?i)2020.*March|March.*2020") as said:
        ssjoin_cl.dask.join(ours, dated("4 March", "5 March"), column="name", block="day").compute()
    assert len(said) == 1
    # No part has a key of the part that it meets, but the inputs have the same.
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        theirs = dated("2020-03-05", "2020-03-04")
        assert len(ssjoin_cl.dask.join(ours, theirs, column="name", block="day")) == 0


def test_empty_partitions_and_inputs(client):
    frame = spread(table(LEFT))
    ends = frame.map_partitions(lambda part: part[(part.index < 40) | (part.index >= 260)])
    found = ssjoin_cl.dask.join(ends, column="name", threshold=0.5)
    assert rows(gathered(found)) == text_pairs(LEFT[:40] + LEFT[260:], threshold="0.5")
    blank = spread(pd.Series(["", None, " ", "..."]), 2)
    assert len(ssjoin_cl.dask.join(blank, frame, column="name", unsorted=True)) == 0
    assert gathered(ssjoin_cl.dask.clusters(blank))["cluster"].to_pylist() == [0, 1, 2, 3]
    assert len(ssjoin_cl.dask.dedup(blank).compute()) == 4


def test_sizes_rule_out_pairs_of_parts(client, watch):
    # As many tokens in sets of 4, of 8 and of 32: three parts, of which only two can meet at 0.5.
    sizes = [4] * 16 + [32] * 2 + [8] * 8
    texts = [" ".join(map(str, range(size))) for size in sizes]
    seen = watch()
    found = ssjoin_cl.dask.join(spread(pd.Series(texts), 3), tokens="ints", threshold=0.5)
    expected = reference.pairs([set(range(size)) for size in sizes], threshold="0.5")
    assert rows(gathered(found)) == expected
    assert (len(seen.finished["join_within"]), len(seen.finished["join_between"])) == (3, 1)


def test_sets_of_one_size_are_still_shared_out(client, watch):
    seen = watch()
    kept = ssjoin_cl.dask.dedup(spread(pd.Series(["oak"] * 200_000), 2), parts=4)
    assert list(kept.compute().index) == [0]
    assert len(seen.finished["receive_part"]) == 4 + 2  # and then a group for each partition
    assert len(set(seen.finished["link_records"])) == 2


def test_errors(client):
    numbers = spread(pd.Series(["1", "2", "3", "x"]), 2)
    with pytest.raises(ValueError, match=r"^left, partition 1, record 1: "):
        ssjoin_cl.dask.join(numbers, tokens="ints")
    with pytest.raises(ValueError, match="threshold"):
        ssjoin_cl.dask.dedup(numbers, threshold=2)
    with pytest.raises(ValueError, match="'name', 'year', 'code'"):
        ssjoin_cl.dask.clusters(spread(table(LEFT)))
    with pytest.raises(ValueError, match="origin applies to files"):
        ssjoin_cl.dask.join(numbers, origin=True)
    with pytest.raises(TypeError, match="'batches'"):
        ssjoin_cl.dask.join(numbers, batches=True)
    with pytest.raises(TypeError, match="expected a Dask data frame"):
        ssjoin_cl.dask.join(LEFT)
    with pytest.raises(TypeError, match=r"use ssjoin_cl\.dask"):
        ssjoin_cl.join(numbers)


def test_workers_choose_their_own_devices(client):
    def among_two_gpus():
        from unittest.mock import patch

        from ssjoin_cl.dask import _settings

        cards = [("cpu", "PoCL", False), ("gpu", "CUDA", True), ("gpu", "CUDA", False)]
        listed = [
            ssjoin_cl.Device(i, "", kind, "", platform, "", 1, 1, default)
            for i, (kind, platform, default) in enumerate(cards)
        ]
        with patch.object(_settings, "devices", lambda: listed):
            return _settings.worker_device()

    chosen = [client.submit(among_two_gpus, workers=[name], pure=False) for name in (0, 1)]
    assert client.gather(chosen) == [1, 2]

    def configure(device):
        dask.config.set({"ssjoin_cl.device": device})

    client.run(configure, 99)
    try:
        with pytest.raises(ValueError, match="99"):
            ssjoin_cl.dask.join(spread(pd.Series(LEFT)))
    finally:
        client.run(configure, None)


def test_text_shards_are_partitions(client, tmp_path):
    (tmp_path / "part-2.csv").write_text("name,n\noak,1\nelm,2\n")
    (tmp_path / "part-3.csv").touch()
    (tmp_path / "part-10.csv").write_text("city,name\nLeeds,OAK\nYork,yew\n")
    (tmp_path / "_SUCCESS").touch()
    kept = ssjoin_cl.dask.dedup(tmp_path, column="name")
    assert kept.npartitions == 3
    assert kept.compute().fillna("-").to_dict("list") == {
        "name": ["oak", "elm", "yew"],
        "n": ["1", "2", "-"],
        "city": ["-", "-", "York"],
    }
    with pytest.warns(RuntimeWarning, match="'city' is missing"):
        pairs = ssjoin_cl.dask.join(f"{tmp_path}/part-*", column="name", show="city")
    assert pairs.compute().fillna("-").to_numpy().tolist() == [[0, 2, 1.0, "-", "Leeds"]]


def test_a_folder_is_listed_as_by_the_command(client, tmp_path):
    (tmp_path / "_temporary").mkdir()
    for name in ("a.parquet", "b.PARQUET", "_temporary/c.parquet"):
        pq.write_table(pa.table({"name": ["oak"], "file": [name]}), tmp_path / name)
    with pytest.warns(RuntimeWarning, match="left out"):
        found = ssjoin_cl.dask.join(tmp_path, column="name", id="file")
    assert rows(gathered(found)) == [("a.parquet", "b.PARQUET", 1.0)]


@pytest.mark.parametrize("later", ["old", "2020-03-04", "A007"])
def test_prefer_refuses_kinds_of_value_that_differ_between_partitions(client, later):
    ranks = ["NULL", "7", "3", None, "", "NA", None, later]
    data = pd.DataFrame({"name": [*reference.names(7), "Zyx"], "year": 2000, "rank": ranks})
    keywords = {"column": "name", "prefer": ["year", "rank"]}
    with pytest.raises(ValueError, match=f"record 7: prefer cannot order '{later}' beside '7'"):
        ssjoin_cl.dedup(data, **keywords)
    with pytest.raises(ValueError, match=f"record 7: prefer cannot order '{later}' beside '7'"):
        ssjoin_cl.dask.dedup(spread(data), **keywords)
    kept = ssjoin_cl.dask.dedup(spread(data[:7]), **keywords).compute()
    assert list(kept.index) == list(ssjoin_cl.dedup(data[:7], **keywords).index)


def test_a_large_parquet_file_is_several_partitions(client, tmp_path):
    path = tmp_path / "one.parquet"
    table(LEFT).set_index("code").to_parquet(path, row_group_size=40)
    keywords = {"column": "name", "prefer": "year"}
    with dask.config.set({"ssjoin_cl.partition_size": "5kB"}):
        kept, dropped = ssjoin_cl.dask.dedup(path, **keywords, dropped=True, origin=True)
    expected = ssjoin_cl.dedup(path, **keywords, dropped=True, origin=True)
    assert kept.npartitions > 2
    assert [gathered(each).to_pylist() for each in (kept, dropped)] == [
        each.to_pylist() for each in expected
    ]


def test_a_pattern_of_parquet_files(client, tmp_path):
    (tmp_path / "_SUCCESS").touch()
    for number, names in ((10, ["elm", "OAK"]), (9, ["oak"])):
        pq.write_table(pa.table({"name": names}), tmp_path / f"{number}.parquet")
    pairs = ssjoin_cl.dask.join(f"{tmp_path}/*")
    assert pairs.compute().to_numpy().tolist() == [[0, 2, 1.0]]
