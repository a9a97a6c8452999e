"""Runs a Python kernel through PyOpenCL, with no help from Spirula's own devices.

The host gets two things: the SPIR-V, and the JSON that `spirula reflect` prints. A host in any
other language can do what `launch` does.
"""

from types import SimpleNamespace

import numpy as np
import pyopencl as cl

import spirula as sp


@sp.kernel
def damp(rate, signal, out):
    row, column = sp.global_id(0), sp.global_id(1)
    out[row, column] = signal[row, column] * np.exp(-rate * np.float32(column))


def launch(queue, code, entry, arguments, grid):
    """Runs one entry point on contiguous arrays and scalars. `grid` is in the kernel's order."""
    context, flags = queue.context, cl.mem_flags.COPY_HOST_PTR
    report = np.zeros(entry.get("report", {"size": 8})["size"] // 8, np.uint64)
    arrays = [report, *(value for value in arguments if isinstance(value, np.ndarray))]
    buffers = {id(array): cl.Buffer(context, flags, hostbuf=array) for array in arrays}

    # Each value in the description is a Python expression over these names.
    names = {"np": np, "grid": (*grid[::-1], 1, 1), "group": entry["group"], "base": (0, 0, 0)}
    names["report"] = buffers[id(report)]
    for index, value in enumerate(arguments):
        if isinstance(value, np.ndarray):
            facts = {name: getattr(value, name) for name in ("shape", "strides", "nbytes")}
            value = SimpleNamespace(address=buffers[id(value)], **facts)
        names[f"a{index}"] = value

    values = []
    for argument in entry["arguments"]:
        value = eval(argument["value"], names)
        is_buffer = argument["type"] == "pointer"
        values.append(value if is_buffer else np.array(value).astype(argument["type"])[()])
    size = [
        eval(count, names) * n for count, n in zip(entry["groups"], entry["group"], strict=True)
    ]
    kernel = cl.Kernel(cl.Program(context, code).build(), entry["name"])
    kernel(queue, size, entry["group"], *values).wait()

    for array in arrays:
        cl.enqueue_copy(queue, array, buffers[id(array)])
    for site in entry.get("report", {}).get("sites", ()):
        if site["code"] == report[0]:
            words = zip(report[1:], site["types"], strict=False)
            shown = (np.frombuffer(word.tobytes(), type)[0] for word, type in words)
            raise RuntimeError(f"{site['kind']} at {site['at']}: {site['text'].format(*shown)}")


def main():
    signal = np.random.default_rng(0).random((300, 500), np.float32)
    rate, out = np.float32(0.01), np.zeros_like(signal)
    module = damp.module(rate, signal, out, grid=signal.shape)
    code, (entry,) = module.compile("opencl"), module.reflect("opencl")["entry_points"]

    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    launch(queue, code, entry, (rate, signal, out), signal.shape)
    expected = signal * np.exp(-rate * np.arange(500, dtype=np.float32))
    np.testing.assert_allclose(out, expected, rtol=1e-6)
    print(f"{len(code):,} bytes of SPIR-V ran on {queue.device.name}, and agree with NumPy")


if __name__ == "__main__":
    main()
