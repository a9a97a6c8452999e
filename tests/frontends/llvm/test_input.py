"""Malformed, unsupported, oddly saved and linked input."""

import random

import numpy as np
import pytest

import spirula as sp
from spirula.frontends.llvm import prepare, translate
from spirula.frontends.llvm.clang import compile_opencl
from spirula.ir.printer import to_text
from tests.frontends.llvm.programs import module_text, opencl

DEBUG_VERSION = '!llvm.module.flags = !{!0}\n!0 = !{i32 2, !"Debug Info Version", i32 3}'


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("%x = frobnicate i32 1", "expected instruction opcode"),
        ("%x = add i32 %missing, 1", "undefined value '%missing'"),
        ("%x = add i32 %y, 1\n%y = add i32 %x, 1", "does not dominate"),
        ("\0", "null byte"),
    ],
)
def test_malformed_text_names_its_line(body, message):
    with pytest.raises(sp.FormatError, match=message) as raised:
        translate([module_text(body, rest=DEBUG_VERSION)])
    assert raised.value.line in (6, 7)


def test_an_empty_file_is_refused():
    with pytest.raises(sp.FormatError, match="empty"):
        translate([b"\n"])


def test_damaged_bitcode_never_ends_the_process():
    bitcode = opencl("kernel void k(global int *x) { x[get_global_id(0)] *= 3; }")
    generator, refused = random.Random(0), 0
    for _ in range(60):
        damaged = bytearray(bitcode)
        damaged[generator.randrange(4, len(damaged))] ^= 1 << generator.randrange(8)
        try:
            translate([bytes(damaged)])
        except (sp.FormatError, sp.CompileError):
            refused += 1
    assert refused > 10
    with pytest.raises(sp.FormatError):
        translate([bitcode[:400]])


@pytest.mark.parametrize(("depth", "error"), [(300, sp.CompileError), (200_000, sp.FormatError)])
def test_deep_types_are_refused(depth, error):
    with pytest.raises(error):
        translate([module_text(f"%x = alloca {'[1 x ' * depth}i8{']' * depth}")])


@pytest.mark.parametrize(
    ("body", "rest", "message"),
    [
        ('call void asm "nop", ""()', "", "inline assembly"),
        ("%f = load ptr, ptr addrspace(1) %in\ncall void %f()", "", "function pointer"),
        ("store ptr @f, ptr addrspace(1) %out", "define void @f() { ret void }", "address of f"),
        ("%x = load fp128, ptr addrspace(1) %in", "", "fp128"),
        ("%x = alloca i8, i64 %id", "", "length is not a constant"),
        ("%x = call i64 @llvm.readcyclecounter()", "", "llvm.readcyclecounter"),
        ("%x = call i32 @_Z3dotv()", "declare i32 @_Z3dotv()", "wrong arguments"),
        (
            "%x = call i64 @_Z12get_local_idj(ptr null)",
            "declare i64 @_Z12get_local_idj(ptr)",
            "axis",
        ),
    ],
)
def test_refusals_name_the_function_and_the_cause(body, rest, message):
    with pytest.raises(sp.CompileError, match=f"in main: .*{message}"):
        translate([module_text(body, rest=rest)])


def test_a_module_for_a_cpu_is_refused():
    with pytest.raises(sp.CompileError, match="x86_64-linux-gnu, which is not a GPU"):
        translate([b'target triple = "x86_64-linux-gnu"'])


def test_line_ends_and_a_byte_order_mark_change_nothing():
    text = module_text('call void @"größe"()', rest='define void @"größe"() { ret void } ; é')
    expected = to_text(translate([text]))
    assert "@größe" in expected
    assert to_text(translate([b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")])) == expected


def test_linking_text_with_bitcode(device):
    caller = opencl("int twice(int); kernel void k(global int *x) { *x = twice(*x); }")
    callee = opencl("int twice(int x) { return 2 * x; }", "-S")
    data = np.array([21], np.int32)
    sp.load(caller, callee)["k"](data, grid=1)
    assert data[0] == 42
    with pytest.raises(sp.CompileError, match="k uses twice, which is not defined"):
        sp.load(caller).compile("vulkan")
    with pytest.raises(sp.CompileError, match=r"twice.*multiply defined"):
        sp.load(callee, callee)


def test_one_kernel_can_be_read_alone():
    read = prepare([opencl("""
    constant int table[] = {1, 5, 9};
    kernel void first(global int *x) { *x = table[*x]; }
    kernel void second(global int *x) { *x = 2; }""")])  # fmt: skip
    for kernel, symbols in (("first", ["first", "table"]), ("second", ["second"])):
        module = read(kernel)
        assert [symbol.name for symbol in (*module.functions, *module.globals)] == symbols
    assert len(read("missing").functions) == 2


def test_clang_takes_awkward_names_includes_and_defines(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "@my headers").mkdir()
    (tmp_path / "@my headers/name.h").write_text("#define KERNEL NAME")
    (tmp_path / "-é.cl").write_text(
        '#include "name.h"\nkernel void KERNEL() { work_group_barrier(0); }'
    )
    module = translate([compile_opencl("-é.cl", ["@my headers"], ["NAME=chosen"])])
    assert [function.name for function, _ in module.entries()] == ["chosen"]


def test_clangs_errors_point_at_the_source(tmp_path):
    (path := tmp_path / "bad.cl").write_text("kernel void k() {\n  oops = 1;\n}")
    with pytest.raises(sp.CompileError, match=r"(?s)bad.cl:2: .*undeclared identifier.*oops = 1"):
        compile_opencl(path)
