"""Exact set-similarity joins, clustering and deduplication on any OpenCL device."""

from ._api import clusters, dedup, join, link
from ._index import Index
from ._library import Device, devices

__all__ = ["Device", "Index", "clusters", "dedup", "devices", "join", "link"]
