"""From paths to Arrow streams and back, for the functions, for Dask and for the command."""

from .listing import Listing, list_shards
from .reader import Facts, FileOptions, Wanted
from .source import Source, review

__all__ = ["Facts", "FileOptions", "Listing", "Source", "Wanted", "list_shards", "review"]
