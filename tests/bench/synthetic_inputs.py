"""Writes a synthetic benchmark input: synthetic_inputs.py NAME FILE.

Each tensor imitates the shape and skew of a FROSTT tensor, at a size that suits a small machine.
"""

import sys
from pathlib import Path

import numpy as np

# name: (mode lengths, events)
SHAPES = {
    "short4": ((6186, 24, 77, 32), 6_000_000),  # Chicago crime
    "mid3": ((12092, 9184, 28818), 10_000_000),  # NELL-2
    "long3": ((300_000, 200_000, 2_000_000), 5_000_000),  # NELL-1
    "wide5": ((1605, 4198, 1631, 4209, 868_131), 1_700_000),  # LBNL
}
GROUPS = 24
SEED = 7


def write(name: str, path: Path) -> None:
    """Counts events. Each belongs to a group, whose indices have log-uniform popularity."""
    lengths, events = SHAPES[name]
    random = np.random.default_rng(SEED)
    group = random.integers(0, GROUPS, events)
    positions = np.empty((events, len(lengths)), np.int64)
    for mode, length in enumerate(lengths):
        popularity = ((length + 1.0) ** random.random(events)).astype(np.int64) - 1
        favourite = random.integers(0, length, GROUPS)[group]
        index = random.permutation(length)[(favourite + popularity) % length]
        # Unused indices are closed up, as SPLATT takes no empty slices.
        positions[:, mode] = np.unique(index, return_inverse=True)[1] + 1
    cells, counts = np.unique(positions, axis=0, return_counts=True)
    np.savetxt(path, np.column_stack([cells, counts]), fmt="%d")


def write_matrix(name: str, path: Path) -> None:
    """Counts the edges of a Graph500 power-law graph, or of a 27-point stencil on a torus."""
    if name == "rmat18":
        size = 1 << 18
        random = np.random.default_rng(SEED)
        edges = np.zeros((16 * size, 2), np.int64)
        for _ in range(18):
            quadrant = random.choice(4, len(edges), p=[0.57, 0.19, 0.19, 0.05])
            edges = 2 * edges + np.column_stack(np.divmod(quadrant, 2))
    else:
        cube = (56, 56, 56)
        size = int(np.prod(cube))
        near = np.indices(cube).reshape(3, -1, 1) + np.indices((3, 3, 3)).reshape(3, 1, -1) - 1
        columns = np.ravel_multi_index(tuple(near), cube, mode="wrap")
        edges = np.column_stack([np.arange(size).repeat(27), columns.ravel()])
    cells, counts = np.unique(edges, axis=0, return_counts=True)
    header = f"%%MatrixMarket matrix coordinate real general\n{size} {size} {len(counts)}"
    np.savetxt(path, np.column_stack([cells + 1, counts]), fmt="%d", header=header, comments="")


def generated(path: Path) -> Path:
    """Writes the input that the file is named after, unless it is there."""
    if not path.exists():
        print(f"Writing {path}", file=sys.stderr)
        path.parent.mkdir(exist_ok=True)
        unfinished = path.with_name("unfinished")
        (write if path.stem in SHAPES else write_matrix)(path.stem, unfinished)
        unfinished.rename(path)
    return path


if __name__ == "__main__":
    (write if sys.argv[1] in SHAPES else write_matrix)(sys.argv[1], Path(sys.argv[2]))
