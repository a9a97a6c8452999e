"""NVIDIA's assembler as the judge of PTX."""

import os
import re
import subprocess
import tempfile

from scripts import tools


def assemble(code):
    """Fails unless the PTX needs no outside function, and `ptxas` takes it without a warning."""
    assert b".extern .func" not in code
    architecture = re.search(rb"\.target (sm_\d+)", code)[1].decode()
    with tempfile.NamedTemporaryFile(suffix=".ptx") as file:
        file.write(code)
        file.flush()
        command = [tools.find("ptxas"), "-arch", architecture, file.name, "-o", os.devnull]
        done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and not done.stderr, done.stderr
