"""Runs the compute subset of AmberScript and VkScript through Spirula's public interface."""

import copy
import itertools
import math
import operator
import re
import subprocess
import tempfile
from collections import deque
from functools import cache
from pathlib import Path

import numpy as np

import spirula as sp
from conformance.amber_data import EPSILON, Buffer, Mismatch, convert, number, parse_type
from scripts import tools

_ORDERS = {"NE": operator.ne, "LT": operator.lt, "LE": operator.le}
_ORDERS |= {"GT": operator.gt, "GE": operator.ge}
_ORDERS |= dict(zip(("!=", "<", "<=", ">", ">="), list(_ORDERS.values()), strict=True))
_SHADER = re.compile(r"^[ \t]*SHADER compute (\S+) (\S+)([^\n]*)\n(.*?)^[ \t]*END\b", re.M | re.S)
_IGNORED_LINES = ("DEVICE_FEATURE", "DEVICE_EXTENSION", "INSTANCE_EXTENSION")
_KERNEL = r"kernel\s+void\s+{}\s*\(([^)]*)\)"


class Unreadable(Exception):
    """The script uses a command that this runner lacks."""


@cache
def load(language, environment, source):
    if language == "SPIRV-ASM":
        return sp.load(sp.spirv.assemble(source, tuple(map(int, environment[3:].split(".")))))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shader.cl" if language == "OPENCL-C" else "shader.comp")
        path.write_text(source)
        if language == "OPENCL-C":
            return sp.load(path)
        target = {"spv1.0": "vulkan1.0", "spv1.3": "vulkan1.1"}.get(environment, "vulkan1.2")
        command = [tools.find("glslang"), "--target-env", target, path, "-o", f"{path}.spv"]
        subprocess.run(command, check=True, capture_output=True)
        return sp.load(f"{path}.spv")


class Pipeline:
    """`bound` has, for each (set, binding), argument name or position, a list of its parts."""

    def __init__(self):
        self.shader = ("", "", "")
        self.entry = "main"
        self.constants = {}
        self.bound = {}
        self.pushed = None

    def run(self, groups, device):
        module = load(*self.shader)
        if self.shader[0] == "OPENCL-C":
            # Amber compiles these with clspv, whose first three constants are the group's shape.
            group = tuple(int(self.constants.get(axis, 1)) for axis in range(3))
            grid = tuple(map(operator.mul, groups, group))
            module[self.entry](*self.kernel_arguments(), grid=grid, group=group, device=device)
            return
        description = sp.spirv.reflect(module.spirv, self.constants)
        found = next(e for e in description["entry_points"] if e["name"] == self.entry)
        resources = {(r["set"], r["binding"]): r for r in found["resources"] if r["used"]}
        arguments = [self.resource(self.bound[key], r) for key, r in resources.items()]
        if found["push_constants"]:
            pushed = self.pushed.data.tobytes() if self.pushed else b""
            pushed = pushed.ljust(found["push_constants"]["size"], b"\0")
            arguments += [pushed[a["offset"] :][: a["size"]] for a in found["arguments"]]
        grid = tuple(map(operator.mul, groups, found["group"]))
        module[self.entry](*arguments, grid=grid, constants=self.constants, device=device)

    @staticmethod
    def resource(parts, described):
        is_buffer = described["kind"] in ("storage_buffer", "uniform_buffer")
        values = [b.data[span] if is_buffer else sp.Image(b.texels()) for b, span in parts]
        return values[: described["count"]] if described["array"] else values[0]

    def kernel_arguments(self):
        declared = re.search(_KERNEL.format(self.entry), self.shader[2])[1].split(",")
        for position, declaration in enumerate(declared):
            keys = (re.findall(r"\w+", declaration)[-1], position, (0, position))
            ((value, _),) = next(self.bound[key] for key in keys if key in self.bound)
            if isinstance(value, Buffer):
                value = sp.Image(value.texels()) if value.shape else value.scalars(value.type, 0)
            yield value


class Words(deque):
    """The words of a script, with "\\n" for each end of a line."""

    def __init__(self, text):
        text = re.sub(r"#[^\n]*", "", text).replace("\\\n", " ")
        super().__init__(re.findall(r"\n|[^\s,]+", text + "\n"))

    def next(self):
        while self[0] == "\n":
            self.popleft()
        return self.popleft()

    def until(self, end):
        return [word for word in iter(self.popleft, end) if word != "\n"]

    def options(self):
        """The rest of the line: each keyword with the words that follow it."""
        found = {"": []}
        for word in self.until("\n"):
            if re.fullmatch("[A-Z_]{2,}(_[123]D)?", word):
                found[word] = []
            else:
                found[next(reversed(found))].append(word)
        return found


class AmberScript:
    def __init__(self, text, device):
        self.device = device
        self.named = {}
        for name, language, options, source in _SHADER.findall(text):
            environment = re.search(r"TARGET_ENV (spv\S+)", options)
            self.named["shader", name] = (
                language,
                environment[1] if environment else "spv1.0",
                source,
            )
        self.words = Words(_SHADER.sub("", text))
        self.pipelines = {}

    def run(self):
        while any(word != "\n" for word in self.words):
            word = self.words.next()
            if word in _IGNORED_LINES:
                self.words.until("\n")
            else:
                self.handler(word)()

    def handler(self, word):
        if not hasattr(self, f"do_{word.lower()}"):
            raise Unreadable(word)
        return getattr(self, f"do_{word.lower()}")

    def do_buffer(self):
        name, _, type = (self.words.next() for _ in range(3))
        layout = self.words.next() if self.words[0].startswith("STD") else ""
        buffer = self.named[name] = Buffer(parse_type(type, layout == "STD140"))
        self.fill(buffer, 0)

    def do_image(self):
        name, _, type, _ = (self.words.next() for _ in range(4))
        sizes = {}
        while self.words[0] in ("WIDTH", "HEIGHT", "DEPTH", "SAMPLES"):
            key = self.words.next()
            sizes[key] = int(self.words.next())
        shape = tuple(sizes[key] for key in ("DEPTH", "HEIGHT", "WIDTH", "SAMPLES") if key in sizes)
        buffer = self.named[name] = Buffer(parse_type(type), shape)
        self.fill(buffer, math.prod(shape))

    def fill(self, buffer, count):
        if self.words[0] == "DATA":
            buffer.write([number(word) for word in self.words.until("END")[1:]])
            return
        options = {key: list(map(number, words)) for key, words in self.words.options().items()}
        count = options.get("SIZE", [count])[0] * buffer.type.rows * buffer.type.columns
        start = options.get("FILL", options.get("SERIES_FROM", [0]))[0]
        buffer.write(
            list(itertools.islice(itertools.count(start, *options.get("INC_BY", [0])), count))
        )

    def do_sampler(self):
        options = self.words.options()
        addressing = options.get("ADDRESS_MODE_U", ["repeat"])[0].replace("_to_border", "")
        filter = options.get("MAG_FILTER", ["nearest"])[0]
        self.named[options[""][0]] = sp.Sampler(addressing=addressing, filter=filter)

    def do_pipeline(self):
        self.configure(self.words.until("\n")[1], Pipeline())

    def do_derive_pipeline(self):
        name, _, parent = self.words.until("\n")
        pipeline = copy.copy(self.pipelines[parent])
        pipeline.bound = dict(pipeline.bound)
        self.configure(name, pipeline)

    def configure(self, name, pipeline):
        self.pipelines[name] = pipeline
        for word in iter(self.words.next, "END"):
            self.handler(word)(pipeline)

    def do_attach(self, pipeline):
        line = " ".join(self.words.until("\n"))
        pipeline.shader = self.named["shader", line.split()[0]]
        pipeline.entry = next(iter(re.findall(r"ENTRY_POINT (\S+)", line)), "main")
        for id, type, value in re.findall(r"SPECIALIZE (\S+) AS (\S+) (\S+)", line):
            pipeline.constants[int(id)] = convert([number(value)], parse_type(type).dtype)[0]

    def do_bind(self, pipeline):
        options = self.words.options()
        names = options.get("BUFFER") or options.get("BUFFER_ARRAY") or options["SAMPLER"]
        if options.get("AS") == ["push_constant"]:
            pipeline.pushed = self.named[names[0]]
            return

        def each(key, default):
            return map(int, options.get(key) or [default] * len(names))

        starts = map(operator.add, each("OFFSET", 0), each("DESCRIPTOR_OFFSET", 0))
        spans = (
            slice(start, start + length if length >= 0 else None)
            for start, length in zip(starts, each("DESCRIPTOR_RANGE", -1), strict=True)
        )
        parts = [(self.named[name], span) for name, span in zip(names, spans, strict=True)]
        pipeline.bound[self.slot(options)] = parts

    @staticmethod
    def slot(options):
        if "KERNEL" not in options:
            return int(options["DESCRIPTOR_SET"][0]), int(options["BINDING"][0])
        return options["ARG_NAME"][0] if "ARG_NAME" in options else int(options["ARG_NUMBER"][0])

    def do_set(self, pipeline):
        options = self.words.options()
        pipeline.bound[self.slot(options)] = [(number(options["AS"][1]), None)]

    def do_subgroup(self, pipeline):
        self.words.until("END")

    do_compile_options = do_subgroup

    def do_repeat(self):
        count = int(self.words.next())
        self.words.extendleft(reversed(list(iter(self.words.popleft, "END")) * count))

    def do_run(self):
        name, *groups = self.words.until("\n")
        self.pipelines[name].run(tuple(map(int, groups)), self.device)

    def do_expect(self):
        options = self.words.options()
        buffer = self.named[options[""][0]]
        if "EQ_BUFFER" in options:
            if not np.array_equal(buffer.data, self.named[options["EQ_BUFFER"][0]].data):
                raise Mismatch(f"{options[''][0]} differs from {options['EQ_BUFFER'][0]}")
        elif "EQ_RGBA" in options:
            x, y, width, height = map(int, options["IDX"] + options["SIZE"])
            if (
                buffer.texels()[y:, x:][:height, :width] != list(map(int, options["EQ_RGBA"]))
            ).any():
                raise Mismatch(f"{options[''][0]} has other colours")
        else:
            relation = next(reversed(options))
            if relation not in ("EQ", *_ORDERS):
                raise Unreadable(relation)
            buffer.expect(
                list(map(number, options[relation])),
                offset=int(options["IDX"][0]),
                tolerances=tuple(options.get("TOLERANCE", [EPSILON])),
                compare=_ORDERS.get(relation),
            )


class VkScript:
    def __init__(self, text, device):
        self.device = device
        _, *parts = re.split(r"^\[(.*)\][ \t]*\n", text, flags=re.M)
        sections = dict(zip(parts[::2], parts[1::2], strict=True))
        self.pipeline = Pipeline()
        assembly = sections.get("compute shader spirv")
        language = "SPIRV-ASM" if assembly else "GLSL"
        self.pipeline.shader = (language, "spv1.0", assembly or sections["compute shader"])
        self.pipeline.pushed = Buffer(None)
        self.words = Words(sections["test"])
        self.tolerances = (EPSILON,)

    def buffer(self, word):
        key = tuple(map(int, f"0:{word}".split(":")[-2:]))
        return self.pipeline.bound.setdefault(key, [(Buffer(None), slice(None))])[0][0]

    def run(self):
        while self.words:
            self.command(self.words.until("\n"))

    def command(self, words):
        match words:
            case []:
                pass
            case ["ssbo", place, size]:
                self.buffer(place).grow(int(size))
            case ["ssbo", place, "subdata", type, offset, *values] | [
                "uniform",
                "ubo",
                place,
                type,
                offset,
                *values,
            ]:
                type = parse_type(type, std140=words[0] == "uniform")
                self.buffer(place).write(list(map(number, values)), type, int(offset))
            case ["uniform", type, offset, *values]:
                self.pipeline.pushed.write(list(map(number, values)), parse_type(type), int(offset))
            case ["compute", "entrypoint", name]:
                self.pipeline.entry = name
            case ["compute", *groups]:
                self.pipeline.run(tuple(map(int, groups)), self.device)
            case ["tolerance", *tolerances]:
                self.tolerances = tuple(tolerances)
            case ["probe", "ssbo", type, place, offset, relation, *values]:
                tolerances = self.tolerances if relation == "~=" else (EPSILON,)
                numbers, compare = list(map(number, values)), _ORDERS.get(relation)
                self.buffer(place).expect(
                    numbers, parse_type(type), int(offset), tolerances, compare
                )
            case _:
                raise Unreadable(words[0])


def run_script(path, device):
    """Raises `Mismatch` at the first expectation that fails."""
    kind = VkScript if path.suffix == ".vkscript" else AmberScript
    kind(path.read_text(), device).run()
