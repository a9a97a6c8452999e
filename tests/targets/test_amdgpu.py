"""AMD code objects, judged by readelf, comgr, clang and the wave model."""

import re
import struct

import numpy as np
import pytest

import spirula as sp
from spirula.backends.llvm.amdgpu import elf
from spirula.backends.llvm.amdgpu.chips import CHIPS
from spirula.targets.amdgpu import statistics
from tests import code_objects
from tests.backends.llvm.support import load
from tests.wave_model import hsa
from tests.wave_model.memory import GlobalMemory
from tests.wave_model.waves import Program

MAIN_CHIPS = ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"]
KERNELS = """
typedef struct { char tag; float4 value; } Record;
constant int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};

kernel void mixed(global float *out, char small, constant int *table, local float *room,
                  float3 vector, Record record, long large, short last) {
    size_t i = get_global_id(0);
    room[get_local_id(0)] = small + table[i] + vector.y + record.value.z + large + last;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = room[0] + primes[i & 7];
}

__attribute__((reqd_work_group_size(16, 4, 1)))
kernel void fixed(global int *counts) {
    local int bins[300];
    int own[100];
    for (int k = 0; k < 100; k++) own[counts[k]] = k;
    bins[get_local_id(0)] = own[counts[100]];
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(counts, bins[get_local_id(1)]);
}
"""
POSITIONS = """
kernel void positions(global uint8 *out) {
    size_t x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
    out[y * get_global_size(0) + x] = (uint8)(
        get_global_id(0), get_global_id(1), get_local_id(0), get_local_id(1),
        get_local_size(0), get_local_size(1), get_group_id(0), get_num_groups(1));
}
"""
SHADER = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) uniform Factors { vec4 factors[2]; };
layout(binding = 1) buffer Values { float values[]; };
layout(push_constant) uniform Push { int shift; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    values[i] = values[i + shift] * factors[i % 2].y + 1;
}
"""


@pytest.mark.parametrize("chip", MAIN_CHIPS)
def test_code_objects_are_linked_and_agree_with_clang(chip, tmp_path):
    code = load("cl", KERNELS).compile(chip)
    code_objects.check(code)
    (tmp_path / "k.cl").write_text(KERNELS)
    theirs = code_objects.from_clang(tmp_path / "k.cl", chip, "-cl-std=CL1.2")
    assert code_objects.conventions(code) == code_objects.conventions(theirs)


def test_every_chip_has_code_in_each_of_its_wave_sizes():
    for chip in CHIPS.values():
        for wave in {chip.wave, 64}:
            code = load("comp", SHADER).compile(chip.name, wave=wave)
            assert elf.function_sizes(code)["main"] > 0
            assert f"amdgcn-amd-amdhsa--{chip.name}".encode() in code


def test_code_finds_its_table_after_linking():
    code = load("cl", KERNELS).compile("gfx900", entry="mixed")
    listing = code_objects.disassemble(code)
    found = re.search(r"s_getpc_b64.*// (\w+):.*\n.*s_add_u32.*// \w+: \w+ (\w+)", listing)
    (distance,) = struct.unpack("<i", int(found[2], 16).to_bytes(4, "little"))
    table = int(found[1], 16) + 4 + distance
    assert struct.unpack_from("<8i", code, table) == (2, 3, 5, 7, 11, 13, 17, 19)


def test_an_address_in_data_is_left_for_the_loader():
    source = """
    constant int first[] = {11, 12}, second[] = {21, 22};
    constant int *constant rows[] = {first, second + 1};
    kernel void k(global int *out) { out[0] = rows[out[1]][out[2]]; }"""
    code = load("cl", source).compile("gfx1100")
    code_objects.check(code)
    (table,) = [section for section in elf.Object(code).sections if section.name == ".rela.dyn"]
    targets = [target for _, _, target in sorted(struct.iter_unpack("<QQq", table.data))]
    assert [struct.unpack_from("<i", code, target)[0] for target in targets] == [11, 22]


@pytest.mark.parametrize(("chip", "wave", "text"), [("gfx942", 64, False), ("gfx1100", 32, True)])
def test_statistics_agree_with_the_metadata(chip, wave, text):
    module = load("cl", KERNELS)
    described = code_objects.kernels(module.compile(chip))
    rows = {row["name"]: row for row in statistics(module.build(chip, text=text))}
    assert rows.keys() == {"mixed", "fixed"}
    fields = {
        "vgprs": ".vgpr_count", "sgprs": ".sgpr_count", "wave": ".wavefront_size",
        "lds": ".group_segment_fixed_size", "scratch": ".private_segment_fixed_size",
    }  # fmt: skip
    for name, row in rows.items():
        assert {key: row[key] for key in fields} == {
            k: int(described[name][f]) for k, f in fields.items()
        }
        assert row["wave"] == wave and row["occupancy"] >= 1 and row["code_size"] % 4 == 0
    assert rows["fixed"]["lds"] >= 64 and rows["fixed"]["scratch"] >= 400


def test_assembly_assembles_and_the_ir_is_kept(tmp_path):
    module = load("cl", KERNELS)
    assembly = module.compile("gfx1030", text=True, keep_ir=tmp_path / "ir")
    (tmp_path / "k.s").write_bytes(assembly)
    again = code_objects.from_clang(tmp_path / "k.s", "gfx1030")
    assert elf.function_sizes(again) == elf.function_sizes(module.compile("gfx1030"))
    before, after = (
        (tmp_path / f"ir/gfx1030.{step}.ll").read_text() for step in ("before", "after")
    )
    assert "amdgpu_kernel" in before and "amdgpu_kernel" in after and before != after


def test_a_launch_may_have_an_offset_and_end_in_smaller_groups():
    memory = GlobalMemory(1 << 20)
    program = Program(load("cl", POSITIONS).build("gfx1100").extra["llvm"], memory, 11)
    out = memory.reserve(32 * 21 * 7)
    hsa.launch(
        program, "positions", struct.pack("<Q", out), (21, 7, 1), (8, 5, 1), 32, (100, 200, 0)
    )
    expected = [
        [x + 100, y + 200, x % 8, y % 5, 8 if x < 16 else 5, 5 if y < 5 else 2, x // 8, 2]
        for y in range(7)
        for x in range(21)
    ]
    assert memory.bytes_at(out, 32 * 21 * 7).view(np.uint32).reshape(-1, 8).tolist() == expected


def test_descriptors_keep_a_shader_inside_its_buffers():
    module = load("comp", SHADER)
    assert b"buffer_load" in module.compile("gfx1100", text=True)
    gpu = sp.device("model")
    whole = gpu.array(np.arange(64, dtype=np.float32))
    module["main"](np.arange(8, dtype=np.float32), whole[:40], 32, grid=64, device=gpu)
    loaded = np.where(np.arange(40) < 8, np.arange(40) + 32, 0)
    expected = [*(loaded * np.tile([1, 5], 20) + 1), *range(40, 64)]
    assert whole.numpy().tolist() == expected


def test_shaders_flush_subnormals_and_kernels_keep_them():
    for suffix, source, mode in (("comp", SHADER, "0"), ("cl", POSITIONS, "3")):
        (fields,) = code_objects.descriptors(load(suffix, source).compile("gfx1030")).values()
        assert fields["float_denorm_mode_32"] == mode


@pytest.mark.parametrize(
    ("source", "chip", "options", "problem"),
    [
        (POSITIONS, "gfx1", {}, "unknown AMD chip 'gfx1'"),
        (POSITIONS, "gfx900", {"wave": 32}, "gfx900 has no wave32"),
        (POSITIONS, "gfx1100", {"wave": 16}, "32 or 64 lanes"),
        ("kernel void k(global int *x) { local int b[20000]; b[x[0]] = 1; x[1] = b[x[2]]; }",
         "gfx1100", {}, "80,000 bytes of shared memory"),
        ("__attribute__((reqd_work_group_size(64, 32, 1))) kernel void k() {}",
         "gfx1100", {}, "too large"),
        ("int f(void); kernel void k(global int *x) { *x = f(); }", "gfx900", {}, "not defined"),
        ("kernel void k(global int *x) { volatile int b[1 << 22]; b[x[0]] = 1; *x = b[x[2]]; }",
         "gfx900", {}, "stack frame size"),
    ],
)  # fmt: skip
def test_what_cannot_compile_is_refused_by_name(source, chip, options, problem):
    with pytest.raises(sp.CompileError, match=problem):
        load("cl", source).compile(chip, **options)
