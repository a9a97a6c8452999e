"""Where a work-item is. `axis` counts as in `grid`, whose last axis varies fastest."""

from spirula.language.work_item import current


def global_id(axis: int = 0) -> int:
    """This work-item's index in the grid, from 0 to `grid[axis] - 1`."""
    return current().index[axis]


def grid_size(axis: int = 0) -> int:
    """The number of work-items in the grid: `grid[axis]`."""
    return current().grid[axis]


def local_id(axis: int = 0) -> int:
    """This work-item's index in its group. The kernel needs `group=`."""
    return global_id(axis) % group_size(axis)


def group_id(axis: int = 0) -> int:
    """The index of this work-item's group. The kernel needs `group=`."""
    return global_id(axis) // group_size(axis)


def group_size(axis: int = 0) -> int:
    """The number of work-items in a group: `group[axis]`, a compile-time constant."""
    return current().group[axis]


def group_count(axis: int = 0) -> int:
    """The number of groups in the grid. The kernel needs `group=`."""
    return grid_size(axis) // group_size(axis)
