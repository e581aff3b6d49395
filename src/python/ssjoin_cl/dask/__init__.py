"""Joins, clusters and deduplicates Dask data frames and Parquet data sets on a Dask cluster."""

try:
    import dask.dataframe
    import distributed
except ImportError as error:
    raise ImportError("ssjoin_cl.dask needs Dask: pip install 'ssjoin-cl[dask]'") from error

from ._api import clusters, dedup, join

del dask, distributed

__all__ = ["clusters", "dedup", "join"]
