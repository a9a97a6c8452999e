"""The SPIR-V assembly files of the corpora."""

from pathlib import Path
from typing import NamedTuple


class File(NamedTuple):
    """`stages` is "kernel", "library" or shader stages such as "frag,vert"."""

    path: Path
    stages: str
    environment: str

    @property
    def version(self):
        return tuple(map(int, self.environment.removeprefix("spv").split(".")))


def indexed(corpora):
    """Each row of each corpus's index, as a `File`."""
    for index in sorted(corpora.glob("*/INDEX.tsv")):
        for row in index.read_text().splitlines():
            if not row.startswith("#"):
                path, stages, environment = row.split("\t")
                yield File(index.parent / path, stages, environment)


def spread(items, sample):
    """About `sample` of the items, evenly spaced, or all of them."""
    return items[:: max(1, len(items) // sample)] if sample else items


def assembly_files(corpora, sample=None):
    return spread([file for file in indexed(corpora) if file.environment], sample)
