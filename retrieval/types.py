"""Groups a library's windows into types, without labels.

A builder repeats a window along a façade, and blinds, trees and reflections then make the copies look different.
So windows of one façade and one shape that look somewhat alike are taken together, and get one type.
"""

from dataclasses import dataclass

import numpy as np

from retrieval.arrays import Floats, Ints
from retrieval.scan import ScanIndex
from retrieval.shortlist import Pool
from retrieval.spaces import Space, likenesses, squared_distances

SAMPLE = 3000  # windows that the types are fitted to; Ward's method needs their square in memory
SAMPLE_BATCHES = 200  # spread over the library, that the sample is drawn from
BATCH = 128  # windows compared at a time, and the rest of the last one's façade up to LONGEST_BATCH
LONGEST_BATCH = 2048
MOST_TYPES = 48  # what one page can show
TRAIT_WEIGHT = 0.3  # beside likeness: types that differ in a trait are ones that a person can name
KIN_LIKENESS, KIN_SHAPE = 0.7, 0.1  # least likeness, and most difference in log aspect ratio; tuned on cmp-dev


@dataclass(frozen=True)
class Type:
    example: int  # the most typical member
    members: Ints  # most typical first


def find_types(
    index: ScanIndex, allowed: Ints | None = None, count: int | None = None, facades: Ints | None = None
) -> list[Type]:
    """The types of the allowed windows, largest first. Without a `count`, it grows slowly with the library.

    `facades` holds the façade of each id in `allowed`, or -1 for none.
    """
    from scipy.cluster.hierarchy import fcluster, ward

    pool = Pool(index, allowed)
    if pool.count < 2:
        return [Type(int(item), pool.ids) for item in pool.ids]
    if facades is None:
        ids, homes = pool.ids, np.full(pool.count, -1)
    elif allowed is None or len(allowed) != len(facades):
        raise ValueError("`facades` needs one entry for each id in `allowed`")
    else:
        homes = np.asarray(facades)[np.searchsorted(allowed, pool.ids)]
        order = np.argsort(homes, kind="stable")
        ids, homes = pool.ids[order], homes[order]
    batches = _batches(homes)

    def points(batch: slice) -> tuple[Floats, Floats]:
        return _points(index.space, pool.rough_vectors(ids[batch]), homes[batch])

    sample = np.concatenate([points(batch)[1] for batch in batches[:: -(-len(batches) // SAMPLE_BATCHES)]])
    sample = np.random.default_rng(0).permutation(sample)[:SAMPLE]
    groups = fcluster(ward(sample), count or min(max(round(pool.count**0.5 / 2), 2), MOST_TYPES), "maxclust")
    centres = np.array([sample[groups == group].mean(0) for group in np.unique(groups)])

    nearest, distances = np.empty(len(ids), np.int32), np.empty(len(ids), np.float32)
    for batch in batches:
        own, shared = points(batch)
        nearest[batch] = squared_distances(shared, centres).argmin(1)
        distances[batch] = np.square(own - centres[nearest[batch]]).sum(1)
    members = np.split(ids[np.lexsort((distances, nearest))], np.bincount(nearest).cumsum()[:-1])
    return [Type(int(group[0]), group) for group in sorted(members, key=len, reverse=True) if len(group)]


def _batches(homes: Ints) -> list[slice]:
    """Cut windows that are sorted by façade between façades."""
    batches, start = [], 0
    while start < len(homes):
        stop = min(start + BATCH, len(homes))
        if homes[stop - 1] >= 0:
            stop = min(int(np.searchsorted(homes, homes[stop - 1], "right")), start + LONGEST_BATCH)
        batches.append(slice(start, stop))
        start = stop
    return batches


def _points(space: Space, vectors: Floats, homes: Ints) -> tuple[Floats, Floats]:
    """Where each window lies, and where it lies on average with its kin."""
    from scipy.sparse.csgraph import connected_components

    own = np.hstack([space.likeness_coordinates(vectors), np.float32(TRAIT_WEIGHT) * vectors[:, slice(*space.traits)]])
    if homes[-1] < 0:
        return own, own
    kin = (homes[:, None] == homes) & (homes >= 0) & (likenesses(space, vectors) > KIN_LIKENESS)
    for shape in (vectors[:, part.columns] for part in space.parts if part.name == "shape"):
        kin &= squared_distances(shape, shape) < KIN_SHAPE**2
    count, families = connected_components(kin, directed=False)
    membership = (families == np.arange(count)[:, None]).astype(np.float32)
    return own, (membership @ own / membership.sum(1, keepdims=True))[families]
