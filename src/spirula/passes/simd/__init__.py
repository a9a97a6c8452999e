"""Turns a kernel into a function that one CPU thread runs, with work-items as vector lanes.

In the order of their work:

| Module | Job |
|---|---|
| `plan` | Chooses the axis along which lanes lie, and how many there are |
| `positions` | Reduces the built-in positions to the few that the loops supply |
| `contention` | Gives each thread its own sums, and its own copies of small arrays |
| `prepare` | Inlines, and brings branches and loops into the forms that vectorise well |
| `thread` | Builds the loops over chunks, rows and groups around the kernel's body |
| `vectorize` | Builds that body, with control flow under masks |
| `lanes`, `strides` | Values that differ between lanes, and what is known about them |
| `memory`, `serial`, `subgroups` | Loads and stores; what runs lane by lane; what crosses lanes |
| `arithmetic` | Replaces the vector operations that processors lack |
| `resume` | Splits a function at its barriers |
"""
