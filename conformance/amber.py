"""Amber's compute scripts give their expected values on `vulkan` and on `cpu`.

On `vulkan` a shader reaches lavapipe unchanged, so that run shows what lavapipe itself gives. A
script is set aside only where lavapipe lacks a feature that it needs.
"""

import spirula as sp
from conformance.amber_scripts import run_script
from conformance.results import Result
from conformance.spirv_files import indexed, spread


def outcome(path, device):
    try:
        run_script(path, device)
    except Exception as error:
        return error
    return None


def run(corpora, sample):
    paths = [file.path for file in indexed(corpora) if file.path.suffix in (".amber", ".vkscript")]
    paths = spread(paths, sample)
    errors = {path: {name: outcome(path, name) for name in ("vulkan", "cpu")} for path in paths}
    aside = [p for p in paths if isinstance(errors[p]["vulkan"], sp.DeviceError)]
    kept = [path for path in paths if path not in aside]

    def count(name, device, chosen, required):
        failed = [(path, errors[path][device]) for path in chosen if errors[path][device]]
        lines = tuple(f"{path}: {type(error).__name__}: {error}" for path, error in failed)
        return Result(name, len(chosen) - len(lines), len(chosen), required, lines)

    # A wrong refusal of ours would show as lavapipe's, so those must stay few.
    return [
        count("all scripts, on lavapipe", "vulkan", paths, len(paths) * 95 // 100),
        count("those that lavapipe can pass, on vulkan", "vulkan", kept, len(kept)),
        count("those that lavapipe can pass, on cpu", "cpu", kept, len(kept)),
        count("the others, on cpu", "cpu", aside, 0),
    ]
