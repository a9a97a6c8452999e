"""Range analysis of a Python kernel, and what it buys.

`intervals` bounds each integer by numbers, and `prover` relates integers to each other and to the
launch. `analysis` walks a kernel with both and removes the checks that cannot fail; `narrow` then
moves what fits to 32 bits. Whatever rests on the launch becomes one of the kernel's assumptions.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir.interface import Options
from spirula.passes.ranges.analysis import Analysis
from spirula.passes.ranges.narrow import narrow


def use_ranges(module: ir.Module, options: Options) -> None:
    for function in module.definitions():
        analysis = Analysis(function, options.example if function.entry else None)
        analysis.run()
        narrow(analysis)
        if function.entry:
            function.entry.assumptions += analysis.launch.assumptions()
