"""Everything that indexing does to one photo without the database. Workers run it, here or on a cluster."""

from dataclasses import dataclass

from index.describing import crops_of, described
from index.figures import with_figures
from index.findings import Findings
from index.methods import find_windows
from index.photos.exif import Tags, read_tags
from index.photos.pixels import Pixels
from index.photos.reading import Source
from index.pictures import pack
from index.recipe import Recipe


@dataclass(frozen=True)
class Analysis:
    size: tuple[int, int]
    pixels: str  # their digest
    tags: Tags
    findings: Findings
    pictures: bytes


def analyse(source: Source, recipe: Recipe) -> Analysis:
    pixels, tags = Pixels.read(source), read_tags(source)
    digest = pixels.digest()
    found = find_windows(pixels, recipe, tags.focal)
    crops = crops_of(found.openings, pixels)
    findings = with_figures(Findings(found.walls, described(found.openings, crops)))
    return Analysis(pixels.size, digest, tags, findings, pack(findings.openings, crops, pixels))
