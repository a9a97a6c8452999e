"""NVIDIA's assembler as the judge of PTX."""

import re
import subprocess
import tempfile
from pathlib import Path

from scripts import tools


def assemble(code):
    """Fails unless the PTX needs no outside function, and `ptxas` takes it without a warning.

    It gives the machine code's ELF file.
    """
    assert b".extern .func" not in code
    architecture = re.search(rb"\.target (sm_\d+)", code)[1].decode()
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "in.ptx"), Path(folder, "out.cubin")
        source.write_bytes(code)
        command = [tools.find("ptxas"), "-arch", architecture, source, "-o", output]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0 and not done.stderr, done.stderr
        return output.read_bytes()
