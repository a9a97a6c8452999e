"""A matrix product in tiles of shared memory: python examples/matmul.py"""

import numpy as np

import spirula as sp

TILE = 16


@sp.kernel(group=(TILE, TILE))
def tiled_product(a, b, out):
    row, column = sp.global_id(0), sp.global_id(1)
    y, x = sp.local_id(0), sp.local_id(1)
    (rows, inner), columns = a.shape, b.shape[1]
    left, right = sp.shared((TILE, TILE), a.dtype), sp.shared((TILE, TILE), b.dtype)
    total = 0
    # Work-items beyond the matrix still load tiles, and must reach each barrier.
    for start in range(0, inner, TILE):
        left[y, x] = a[row, start + x] if row < rows and start + x < inner else 0
        right[y, x] = b[start + y, column] if start + y < inner and column < columns else 0
        sp.barrier()
        for k in range(TILE):
            total += left[y, k] * right[k, x]
        sp.barrier()
    if row < rows and column < columns:
        out[row, column] = total


def matmul(a, b):
    out = np.empty((len(a), b.shape[1]), np.result_type(a, b))
    tiled_product(a, b, out, grid=sp.round_up(out.shape, (TILE, TILE)))
    return out


def main():
    generator = np.random.default_rng(0)
    a, b = generator.random((500, 300), np.float32), generator.random((300, 700), np.float32)
    print(f"largest difference from NumPy: {abs(matmul(a, b) - a @ b).max():.2g}")


if __name__ == "__main__":
    main()
