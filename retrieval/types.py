"""Groups a library's windows into types, without labels."""

from dataclasses import dataclass

import numpy as np

from retrieval.arrays import Floats, Ints
from retrieval.scan import ScanIndex
from retrieval.shortlist import CHUNK, Pool
from retrieval.spaces import squared_distances

SAMPLE = 3000  # windows that the types are fitted to; Ward's method needs their square in memory
MOST_TYPES = 48  # what one page can show


@dataclass(frozen=True)
class Type:
    example: int  # the most typical member
    members: Ints  # most typical first


def find_types(
    index: ScanIndex, allowed: Ints | None = None, count: int | None = None, facades: Ints | None = None
) -> list[Type]:
    """The types of the allowed windows, largest first. Without a `count`, it grows slowly with the library."""
    from scipy.cluster.hierarchy import fcluster, ward

    pool = Pool(index, allowed)
    if pool.count < 2:
        return [Type(int(item), pool.ids) for item in pool.ids]

    def points(ids: Ints) -> Floats:
        return index.space.likeness_coordinates(pool.rough_vectors(ids))

    sample = points(pool.sample(SAMPLE))
    groups = fcluster(ward(sample), count or min(max(round(pool.count**0.5 / 2), 2), MOST_TYPES), "maxclust")
    centres = np.array([sample[groups == group].mean(0) for group in np.unique(groups)])
    nearest, distances = np.empty(pool.count, np.int32), np.empty(pool.count, np.float32)
    for start in range(0, pool.count, CHUNK):
        rows = slice(start, start + CHUNK)
        squares = squared_distances(points(pool.ids[rows]), centres)
        nearest[rows], distances[rows] = squares.argmin(1), squares.min(1)
    members = np.split(pool.ids[np.lexsort((distances, nearest))], np.bincount(nearest).cumsum()[:-1])
    return [Type(int(ids[0]), ids) for ids in sorted(members, key=len, reverse=True) if len(ids)]
