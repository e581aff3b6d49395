"""Tasks that find clusters, and the rows that a dedup drops from them.

Links are a table of records that are not the first of their cluster: their POSITION, that of the
first as the PARTNER, and perhaps the first's name as the `cluster`.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .._arguments import Argument
from .._keywords import Asks
from .._library import native
from ._settings import PARTNER, POSITION, Integers, Settings, positions


def link_records(task: Settings, *parts: pa.Table) -> pa.Table:
    """The links within these parts.

    Clustering two parts as one input repeats the work within each, but no pair is ever held.
    """
    task = task.without(Asks.DEDUP, Argument("clusters"))
    rows = task.run(pa.concat_tables(parts).sort_by(POSITION))
    links = pa.table([rows[POSITION], rows[PARTNER], rows[1]], [POSITION, PARTNER, "cluster"])
    return links.filter(pc.not_equal(links[POSITION], links[PARTNER]))


def _smallest_connected(a: Integers, b: Integers, nodes: int) -> Integers:
    """For each node, the smallest that the edges (a, b) connect it to."""
    smallest = np.arange(nodes)
    while len(a):
        np.minimum.at(smallest, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(jumped := smallest[smallest], smallest):
            smallest = jumped
        a, b = smallest[a], smallest[b]
        a, b = a[a != b], b[a != b]
    return smallest


def merge_links(tables: list[pa.Table]) -> pa.Table:
    """The links of the clusters that all these links form, sorted by position."""
    links = pa.concat_tables(tables)
    ends = np.concatenate([positions(links), positions(links, PARTNER)])
    nodes, numbers = np.unique(ends, return_inverse=True)
    first = nodes[_smallest_connected(numbers[: len(links)], numbers[len(links) :], len(nodes))]
    merged = pa.table({POSITION: nodes[first != nodes], PARTNER: first[first != nodes]})
    if "cluster" in links.column_names:
        names = links["cluster"].take(pc.index_in(merged[PARTNER], links[PARTNER]))
        merged = merged.append_column("cluster", names)
    return merged


def list_members(links: pa.Table) -> pa.Table:
    """Given all links of some clusters, adds one for each first record, and each one's `size`."""
    firsts, rows, clusters, others = np.unique(positions(links, PARTNER), True, True, True)
    own = links.take(rows).set_column(0, POSITION, [firsts])
    sizes = np.concatenate([others[clusters], others]) + 1
    return pa.concat_tables([links, own]).append_column("size", [sizes])


def group_clusters(links: pa.Table, groups: int) -> pa.Table:
    """Gives each member a `group`, which is the same throughout a cluster."""
    members = list_members(links)
    return members.select([POSITION]).append_column("group", [positions(members, PARTNER) % groups])


def name_clusters(task: Settings, part: pa.Table, members: list[pa.Table]) -> pa.Table:
    """Starts from the rows that these records would have if each were alone."""
    query = task.bind(part)
    native.query_match_nothing(query.handle)
    rows = query.run()[0]
    if not members:
        return rows
    found = pa.concat_tables(members)
    choice = np.arange(len(rows))
    choice[positions(found) - positions(part)[0]] = len(rows) + np.arange(len(found))
    for i, field in enumerate(rows.schema):
        if i == 1 or (field.metadata or {}).get(b"ssjoin.role") == b"size":
            both = rows[i].chunks + found["cluster" if i == 1 else "size"].chunks
            rows = rows.set_column(i, field, pa.chunked_array(both).take(choice))
    return rows


def drop_duplicates(task: Settings, clusters: pa.Table) -> pa.Table:
    """The POSITION of each record that goes, after anything else that was asked about it."""
    rows, outcome = task.bind(clusters).run()
    return (
        rows
        if rows.num_columns
        else clusters.select([POSITION]).filter(pc.invert(outcome.selection))
    )
