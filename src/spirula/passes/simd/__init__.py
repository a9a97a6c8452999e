"""Turns a kernel into a function that one CPU thread runs, with work-items as vector lanes.

`kernel` runs the steps. In the order of their work:

| Module | Job |
|---|---|
| `calls` | Inlines, and builds vector versions of the functions that stay |
| `pointers`, `storage` | Fit address spaces and variables to one flat memory |
| `positions` | Reduces the built-in positions to the few that the loops supply |
| `intervals` | Decides the comparisons that constant bounds settle |
| `plan` | Chooses the axis along which lanes lie, and how many there are |
| `contention` | Gives each thread its own sums, and its own copies of small arrays |
| `prepare` | Brings branches and loops into the forms that vectorise well |
| `unroll`, `fields` | Join the accesses to neighbouring elements |
| `thread`, `groups` | Build the loops over chunks, rows and groups around the kernel's body |
| `survey`, `vectorize`, `operations` | Build that body, with control flow under masks |
| `lanes`, `strides`, `progressions` | Values that differ between lanes, and how they do |
| `memory`, `updates` | Loads and stores; atomics |
| `serial`, `subgroups` | What runs lane by lane; what crosses lanes |
| `arithmetic` | Replaces the vector operations that processors lack |
| `resume` | Splits a function at its barriers |
"""
