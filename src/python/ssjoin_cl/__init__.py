"""Exact set-similarity joins, clustering and deduplication on any OpenCL device."""

from ._api import clusters, dedup, join, link
from ._library import Device, devices

__all__ = ["Device", "clusters", "dedup", "devices", "join", "link"]
