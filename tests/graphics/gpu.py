"""The fixed-function parts of an AMD GPU, round hardware shaders that run on the wave model.

It forms groups and waves, fills their registers, and checks and collects what they export. It knows
the hardware's registers and nothing of a compiler: what a driver decides comes in as `Code`.
"""

from typing import NamedTuple

import numpy as np

from tests.graphics import lavapipe
from tests.graphics import scene as data
from tests.graphics.driver import SIDE
from tests.graphics.raster import Fragments, decode_color
from tests.wave_model import graphics, memory
from tests.wave_model.values import GARBAGE, from_bytes, spread
from tests.wave_model.waves import Program, Waves, run_together

_DEPTH, _NULL, _POSITION, _PRIMITIVE, _PARAMETER = 8, 9, 12, 20, 32
_JUNK = GARBAGE * 0x01010101
_RING_BYTES = 1 << 22
_OFFCHIP_BLOCK = 32 << 10
_RINGS = {"factors": 80, "offchip": 96, "attributes": 160}
_RAW = 0x31016FAC


def batched(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


class Code(NamedTuple):
    """A hardware shader's LLVM IR, and `facts` as Spirula's reflection has them."""

    text: str
    symbol: str
    facts: dict


class Gpu:
    """`descriptors` lists the set, binding, offset, stride and count of each."""

    def __init__(self, scene, generation, wave, codes, descriptors):
        self.scene, self.generation, self.wave, self.codes = scene, generation, wave, codes
        self.memory = memory.GlobalMemory(1 << 26)
        self.programs = {
            text: Program(
                graphics.without_assembly(text), self.memory, generation, graphics.INTRINSICS
            )
            for text in {code.text for code in codes.values()}
        }
        table = np.zeros(48, np.uint32)
        self.rings = {name: self.memory.place(memory.garbage(1, _RING_BYTES)) for name in _RINGS}
        for name, offset in _RINGS.items():
            table[offset // 4 :][:4] = self.describe(self.rings[name], _RING_BYTES)
        self.ring_table = self.memory.place(table)
        buffers = [
            self.describe(self.memory.place(b), len(b), data.STRIDE) for b in scene.vertex_buffers()
        ]
        self.user = {
            "vertex_buffers": self.memory.place(np.array(buffers, np.uint32)),
            "base_vertex": data.FIRST_VERTEX,
            "base_instance": data.FIRST_INSTANCE,
            "push_constants": self.memory.place(data.PUSHED),
            **{
                f"push_constants[{k}]": int(word)
                for k, word in enumerate(data.PUSHED.view(np.uint32))
            },
            **{f"set{number}": self.descriptor_set(descriptors, number) for number in range(2)},
        }

    @staticmethod
    def describe(address, size, stride=0):
        return [address & 0xFFFFFFFF, address >> 32 | stride << 16, size, _RAW]

    def descriptor_set(self, descriptors, number):
        table = np.zeros(256, np.uint32)
        for found in (found for found in descriptors if found["set"] == number):
            for element in range(found["count"]):
                words, binding = (
                    table[(found["offset"] + element * found["stride"]) // 4 :],
                    found["binding"],
                )
                if binding in data.BUFFERS:
                    contents = data.BUFFERS[binding][element]
                    words[:4] = self.describe(self.memory.place(contents), contents.nbytes)
                else:
                    words[0] = binding
        return self.memory.place(table)

    def ring(self, name, start, nbytes):
        return self.memory.bytes_at(self.rings[name] + start, nbytes).view(np.uint32)

    def arguments(self, code, before, lanes, count, after=()):
        """`before` and `after` are the hardware's scalars round the driver's. Any more are 0."""
        function = self.programs[code.text].functions[f"@{code.symbol}"]
        scalars = [*before, *(self.user[name] for name in code.facts["user_sgprs"]), *after]
        lanes, values = list(lanes), []
        for parameter in function.parameters:
            if "inreg" in parameter.words:
                words = np.array([(scalars or [0]).pop(0) & 0xFFFFFFFF], np.uint32)
            else:
                words = np.ascontiguousarray(lanes.pop(0))
            value = from_bytes(words.view(np.uint8).reshape(len(words), -1), parameter.type)
            values.append(spread(value, count))
        return function, values

    def registers(self, **more):
        images = {binding: levels for binding, (_, levels) in data.IMAGES.items()}
        return {"rings": self.ring_table, "images": images, "exports": [], "requests": [], **more}

    def run_group(self, kind, first, second, threads, scalars, lanes):
        """Runs a merged shader whose halves have these many threads, and gives each wave.

        `scalars(wave, info)` gives s2 to s7, and `lanes` a value a thread for each register.
        """
        code, width = self.codes[kind], self.wave
        program, count = self.programs[code.text], -(-threads // width)
        assert threads <= code.facts["group"][0]
        columns = np.full((len(lanes), count * width), _JUNK, np.uint32)
        for column, values in zip(columns, lanes, strict=True):
            column[: len(values)] = values
        lds, batches = memory.garbage(1, program.lds_bytes or 64 << 10), []
        for wave in range(count):
            own = [min(max(total - wave * width, 0), width) for total in (first, second)]
            info = own[0] | own[1] << 8 | wave << 24 | count << 28
            function, values = self.arguments(
                code, scalars(wave, info), columns[:, wave * width :][:, :width], width
            )
            # EXEC is not defined until the shader sets it.
            waves = Waves(
                program, width, np.arange(width) == 0, np.zeros(width, int), lds, self.registers()
            )
            batches.append((waves, values))
        run_together(function, batches)
        return [waves for waves, _ in batches]

    # Input assembly gives primitives: (id, vertices). A vertex is the values of its registers.

    def assemble(self):
        scene = self.scene
        corners = scene.patch_size if "HS" in self.codes else data.CORNERS[scene.topology]
        indices = list(batched(range(scene.vertices // corners * corners), corners))
        if scene.topology == "triangle_strip":
            indices = [(k, k + 1 + k % 2, k + 2 - k % 2) for k in range(scene.vertices - 2)]
        return [
            (number, [(index, _JUNK, _JUNK, instance) for index in vertices])
            for instance in range(scene.instances)
            for number, vertices in enumerate(indices)
        ]

    def tessellate(self, patches):
        """Runs the HS, and gives the offchip offset and the primitives of each of its groups."""
        facts, qualifiers = self.codes["HS"].facts, self.scene.tessellation
        outer, inner = {"triangles": (3, 1), "quads": (4, 2), "isolines": (2, 0)}[
            qualifiers.split(",")[0]
        ]
        groups, factors = list(batched(patches, facts["patches_per_group"])), []
        for number, group in enumerate(groups):
            vertices = [vertex for _, patch in group for vertex in patch]
            control = [
                (id, k | n << 8)
                for k, (id, _) in enumerate(group)
                for n in range(facts["output_vertices"])
            ]
            indices, _, _, instances = zip(*vertices, strict=True)
            relative = range(len(vertices)) if self.generation == 10 else ()
            lanes = [*zip(*control, strict=True), indices, relative, (), instances]

            def scalars(wave, info, start=number * _OFFCHIP_BLOCK):
                return start, info, start, wave if self.generation > 10 else _JUNK, _JUNK, _JUNK

            self.run_group(
                "HS", len(vertices), len(control), max(len(vertices), len(control)), scalars, lanes
            )
            written = self.ring(
                "factors", number * _OFFCHIP_BLOCK, 4 * (outer + inner) * len(group)
            )
            factors.append(written.view(np.float32).reshape(len(group), -1))
        levels = np.concatenate(factors)
        outers = levels[:, :outer] if inner else levels[:, ::-1]
        points = lavapipe.tessellate(qualifiers, outers, levels[:, outer:])
        corners = 1 if "point_mode" in qualifiers else 3 if inner else 2
        results = [[] for _ in groups]
        for primitive in points.reshape(-1, corners, 3):
            number, relative = divmod(int(primitive[0, 2]), facts["patches_per_group"])
            id = groups[number][relative][0]
            results[number].append(
                (id, [(u, v, relative, id) for u, v, _ in primitive.view(np.uint32).tolist()])
            )
        return [(number * _OFFCHIP_BLOCK, primitives) for number, primitives in enumerate(results)]

    def groups(self, primitives):
        """Each group's vertices, with the place of each, and its primitives."""
        facts = self.codes["GS"].facts
        places, group = {}, []
        for primitive in primitives:
            too_many = len(places.keys() | set(primitive[1])) > facts["vertices_per_group"]
            if too_many or len(group) == facts["primitives_per_group"]:
                yield places, group
                places, group = {}, []
            group.append(primitive)
            for vertex in primitive[1]:
                places.setdefault(vertex, len(places))
        if group:
            yield places, group

    def run_ngg(self, offchip, places, group, invocations):
        facts, rows = self.codes["GS"].facts, []
        for id, vertices in group:
            at = [places[vertex] * facts["vertex_stride"] for vertex in vertices] + [0] * 6
            pairs = [at[k] | at[k + 1] << 16 for k in (0, 2, 4)]
            if facts["passthrough"]:
                pairs = [at[0] | at[1] << 10 | at[2] << 20, _JUNK, _JUNK]
            rows += [(pairs[0], pairs[1], id, invocation, pairs[2]) for invocation in invocations]
        # With a geometry stage, the group has a thread for each vertex that it may emit.
        amplified = len(rows) * facts.get("max_vertices", 0)
        group_info = (amplified or len(places)) << 12 | len(rows) << 22
        self.ring("attributes", 0, 1 << 18)[:] = _JUNK

        def scalars(wave, info):
            return group_info, info, offchip, 7 if self.generation > 10 else _JUNK, _JUNK, _JUNK

        lanes = [*zip(*rows, strict=True), *zip(*places, strict=True)]
        waves = self.run_group(
            "GS", len(places), len(rows), max(len(places), len(rows), amplified), scalars, lanes
        )
        if facts.get("needs_no_request"):
            assert facts["passthrough"] and self.generation > 10
            waves[0].registers["requests"].append((len(places), len(rows)))
        return self.collect(waves)

    def collect(self, waves):
        """A group's primitives, each an array of its vertices' position and then parameters."""
        facts = self.codes["GS"].facts
        ((vertices, primitives),) = waves[0].registers["requests"]
        assert not any(wave.registers["requests"] for wave in waves[1:])
        exported = {}
        for number, wave in enumerate(waves):
            positions = [
                done
                for target, *_, done in wave.registers["exports"]
                if _POSITION <= target < _PRIMITIVE
            ]
            assert positions in ([], [False] * (len(positions) - 1) + [True])
            for target, _, words, lanes, _ in wave.registers["exports"]:
                rows = exported.setdefault(target, {})
                rows |= {number * self.wave + lane: words[lane] for lane in np.flatnonzero(lanes)}
        assert sorted(exported.get(_PRIMITIVE, ())) == list(range(primitives))
        assert sorted(exported.get(_POSITION, ())) == list(range(vertices))
        count = len(facts["parameters"])
        table = np.full((vertices, 1 + count, 4), _JUNK, np.uint32)
        for row, target in enumerate((_POSITION, *range(_PARAMETER, _PARAMETER + count))):
            for vertex, words in exported.get(target, {}).items():
                table[vertex, row] = words
        if self.generation > 10 and count:
            assert max(exported, default=0) < _PARAMETER
            ring = self.ring("attributes", 7 << 9, 256 * 16 * count).reshape(-1, count, 32, 4)
            table[:, 1:] = ring.transpose(0, 2, 1, 3).reshape(-1, count, 4)[:vertices]
        packed = (int(exported[_PRIMITIVE][k][0]) for k in range(primitives))
        corners = range(facts["output_primitive_vertices"])
        found = [
            table[[word >> 10 * k & 0x1FF for k in corners]] for word in packed if not word >> 31
        ]
        return [
            primitive for primitive in found if not np.isnan(primitive[:, 0].view(np.float32)).any()
        ]

    def run_geometry(self):
        """Every primitive that reaches the rasteriser, in order."""
        facts, primitives = self.codes["GS"].facts, self.assemble()
        parts = self.tessellate(primitives) if "HS" in self.codes else [(_JUNK, primitives)]
        turns = list(
            batched(range(facts.get("invocations", 1)), facts.get("invocations_per_group", 1))
        )
        return [
            primitive
            for offchip, own in parts
            for places, group in self.groups(own)
            for invocations in turns
            for primitive in self.run_ngg(offchip, places, group, invocations)
        ]

    def run_pixels(self, triangles):
        """Each colour's image, the depth's, and the pixels that no edge comes close to."""
        code, fragments = self.codes["PS"], Fragments(np.array(triangles), self.wave)
        program, count = self.programs[code.text], len(fragments.covered)
        function, values = self.arguments(code, (), fragments.registers(), count)
        flat = [parameter["flat"] for parameter in code.facts["parameters"]]
        registers = self.registers(parameters=fragments.parameters(flat), live=fragments.covered)
        waves = Waves(
            program,
            self.wave,
            fragments.present,
            np.zeros(count, int),
            memory.garbage(1, 0),
            registers,
        )
        run_together(function, [(waves, values)])

        exports = registers["exports"]
        assert [done for *_, done in exports] == [False] * (len(exports) - 1) + [True]
        alive, depth = exports[-1][3], fragments.depth
        colors = [np.zeros((SIDE, SIDE, data.COLOR_FORMATS[name][1])) for name in self.scene.colors]
        for target, enabled, words, _, _ in exports:
            if target == _DEPTH and enabled & 1:
                depth = words[:, 0].view(np.float32)
            elif target < _DEPTH and enabled:
                value = decode_color(
                    words, code.facts["color_exports"][str(target)], self.scene.colors[target]
                )
                fragments.write(colors[target], value, alive)
            else:
                assert target == _DEPTH or target == (_NULL if self.generation == 10 else 0)
        return colors, fragments.write(np.zeros((SIDE, SIDE)), depth, alive), fragments.certain
