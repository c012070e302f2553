"""The public path to the bundled example and the readers of benchmark corpora."""

from .reproduce.corpora import (
    read_mds,
    read_mds_counts,
    read_movies,
    read_newsgroups,
    read_reuters,
    read_sraa,
    read_uci,
    read_webis,
)
from .tables.example import load_example

__all__ = [
    "load_example",
    "read_mds",
    "read_mds_counts",
    "read_movies",
    "read_newsgroups",
    "read_reuters",
    "read_sraa",
    "read_uci",
    "read_webis",
]
