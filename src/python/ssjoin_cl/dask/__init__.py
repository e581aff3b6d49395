"""Joins, links, clusters and deduplicates Dask data frames and files on a Dask cluster."""

try:
    import dask.dataframe
    import distributed
except ImportError as error:
    raise ImportError("ssjoin_cl.dask needs Dask: pip install 'ssjoin-cl[dask]'") from error

from ._api import clusters, dedup, join, link

del dask, distributed

__all__ = ["clusters", "dedup", "join", "link"]
