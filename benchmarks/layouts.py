"""Façades like this one: is a photo's original among the top 3 of all CMP photos, for a relit and oblique copy?"""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import muntin
from benchmarks.figure import Figure, at_least
from benchmarks.rectification import random_shot
from retrieval.arrays import Picture
from training.sets import read_set


def relit(rgb: Picture, rng: np.random.Generator) -> Picture:
    """Other colours, another gamma, and light that falls off across the wall."""
    tinted = (rgb[..., rng.permutation(3)] / 255) ** np.exp(rng.uniform(-0.45, 0.45)) * rng.uniform(0.7, 1.1, 3)
    falloff = np.linspace(*rng.uniform(0.6, 1.1, 2), rgb.shape[1])[:, None]
    return (255 * tinted * falloff).clip(0, 255).astype(np.uint8)


def measure(data: Path) -> list[Figure]:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch, muntin.Library(Path(scratch) / "library") as library:
        copies = Path(scratch).resolve() / "copies"
        copies.mkdir()
        photos = read_set(data / "cmp-dev")
        for photo in photos:
            Image.fromarray(random_shot(relit(photo.picture(), rng), rng).picture).save(copies / photo.path.name)
        library.index([data / "cmp-train" / "images", data / "cmp-dev" / "images", copies])
        paths = {facade.id: Path(facade.photo) for facade in library.facades()}
        queries = [facade.id for facade in library.facades() if facade.main and paths[facade.id].parent == copies]
        ranks = []
        for query in queries:
            hits = [paths[hit.id] for hit in library.similar_facades(query, limit=len(paths))]
            names = list(dict.fromkeys(path.name for path in hits if path.parent != copies))
            ranks.append(names.index(paths[query].name) if paths[query].name in names else len(paths))
    return [at_least("similar façades: original in the top 3, %", 100 * np.less(ranks, 3).sum() / len(photos), 90)]
