"""Reads piglit's OpenCL program tests, and judges their results.

piglit's own tester takes a tolerance in ULP for an absolute one. Here it is in ULP.
"""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

import numpy as np

_DTYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
    "long": "i8", "ulong": "u8", "half": "f2", "float": "f4", "double": "f8",
}  # fmt: skip
_ARGUMENT = re.compile(r"(\d+)\s+(buffer\s+|image\s+)?([a-z]+)(\d*)(?:\[(\d+)\])?\s+(.*)")
_GUARD = 0xA5
# Spare bytes after each buffer, since a few tests write past the end.
SLACK = 4096


class Argument(NamedTuple):
    """`kind` is "value", "buffer", "local", "image" or "sampler".

    `data` has a row for each element, with a column of padding after three lanes.
    """

    kind: str
    data: np.ndarray | None = None
    lanes: int = 1
    tolerance: float = 0
    in_ulp: bool = False
    settings: dict | None = None


class Case(NamedTuple):
    name: str
    kernel: str
    grid: tuple
    group: tuple | None
    offset: tuple | None
    inputs: dict
    outputs: dict

    def arguments(self):
        """Fresh arguments in order. An output with no input starts as a pattern of bytes."""
        found = {}
        for index, output in self.outputs.items():
            found[index] = output._replace(data=_guarded_like(output.data))
        for index, given in self.inputs.items():
            if given.kind != "local" or index not in found:
                found[index] = given
                if given.data is not None:
                    found[index] = given._replace(data=_guarded_like(given.data))
                    found[index].data[...] = given.data
        return [found[index] for index in sorted(found)]

    def judge(self, arguments):
        """What is wrong with the arguments after a launch, or None."""
        for index, output in self.outputs.items():
            expected = output.data
            actual = arguments[index].data.ravel().view(expected.dtype).reshape(expected.shape)
            expected, actual = expected[..., : output.lanes], actual[..., : output.lanes]
            wrong = np.flatnonzero(~_close(actual.ravel(), expected.ravel(), output))
            if wrong.size:
                at = wrong[0]
                return f"argument {index}[{at}] is {actual.flat[at]}, not {expected.flat[at]}"
        return None


class Program(NamedTuple):
    name: str
    path: Path
    source: str
    options: tuple
    cases: list


def _guarded_like(data):
    memory = np.full(data.nbytes + SLACK, _GUARD, np.uint8)
    return memory[: data.nbytes].view(data.dtype).reshape(data.shape)


def _close(actual, expected, output):
    if expected.dtype.kind != "f":
        return np.abs(actual.astype(object) - expected.astype(object)) <= output.tolerance
    with np.errstate(all="ignore"):
        unit = np.spacing(np.abs(expected)).astype(float) if output.in_ulp else 1
        near = np.abs(actual.astype(float) - expected) <= output.tolerance * unit
    return near | (actual == expected) | (np.isnan(actual) & np.isnan(expected))


def _numbers(words, dtype):
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            values = [float.fromhex(word) if "x" in word.lower() else float(word) for word in words]
            return np.array(values).astype(dtype)
    integers = [int(word, 16 if "x" in word.lower() else 10) % 2**64 for word in words]
    return np.array(integers, np.uint64).astype(dtype)


def _argument(text):
    index, storage, type, lanes, length, rest = _ARGUMENT.fullmatch(text).groups()
    if type == "sampler":
        words = rest.split()
        settings = dict(zip(words[::2], words[1::2], strict=True))
        return int(index), Argument("sampler", settings=settings)
    kind, dtype, lanes = (storage or "value").strip(), np.dtype(_DTYPES[type]), int(lanes or 1)
    settings = dict(re.findall(r"(image_\w+|tolerance)\s+(\S+)", rest))
    words = re.split(r"image_|tolerance", rest)[0].split()
    shape = (int(length or 1),)
    if kind == "image":
        shape = (int(settings["image_height"]), int(settings["image_width"]))
    data = np.zeros((*shape, 4 if lanes == 3 else lanes), dtype)
    if words == ["NULL"]:
        kind = "local"
    elif words != ["random"]:
        values = _numbers([word for word in words if word != "repeat"], dtype)
        data[..., :lanes] = np.resize(values, (*shape, lanes))
    tolerance = float(settings.pop("tolerance", 0))
    return int(index), Argument(kind, data, lanes, tolerance, "ulp" in rest, settings)


def _sections(text):
    """Each section's settings, with its arguments listed under "arg_in" and "arg_out"."""
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text))
    for section in re.split(r"^\s*\[(?:config|test)\]\s*$", text, flags=re.MULTILINE)[1:]:
        settings = {"arg_in": [], "arg_out": []}
        for key, value in re.findall(r"^\s*(\w+)\s*:[ \t]*(.*?)\s*$", section, re.MULTILINE):
            settings[key] = [*settings[key], value] if key.startswith("arg_") else value
        yield settings


def _case(settings):
    rank = int(settings.get("dimensions", 1))

    def sizes(key):
        return tuple(map(int, settings[key].split()[:rank])) if key in settings else None

    return Case(
        settings.get("name", ""),
        settings["kernel_name"],
        sizes("global_size") or (1,),
        sizes("local_size"),
        sizes("global_offset"),
        dict(map(_argument, settings["arg_in"])),
        dict(map(_argument, settings["arg_out"])),
    )


def read(path):
    text = source = path.read_text()
    if path.suffix == ".cl":
        text = text[text.index("/*!") + 3 : text.index("!*/")]
    else:
        text, _, source = text.partition("[program source]")
    config, *tests = _sections(text)
    if "program_source_file" in config:
        source = (path.parent / config["program_source_file"]).read_text()
    options = tuple(shlex.split(config.get("build_options", "")))
    return Program(path.stem, path, source, options, [_case(config | test) for test in tests])


def find(root):
    """The path of each test that runs kernels."""
    folders = (root / "tests/cl/program/execute", root / "generated_tests/cl")
    paths = (path for folder in folders for path in folder.rglob("*"))
    return sorted(path for path in paths if path.suffix in (".cl", ".program_test"))
