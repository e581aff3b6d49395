"""Data to the cluster and back."""

import dask.dataframe as dd
import pyarrow as pa


def spread(data, partitions=4):
    return dd.from_pandas(data, npartitions=partitions)


def gathered(frame):
    result = frame.compute()
    assert dict(result.dtypes) == dict(frame.dtypes)
    return pa.Table.from_pandas(result, preserve_index=False)
