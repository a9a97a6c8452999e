import random
import struct
import subprocess
import sys

import numpy as np
import pytest

from scripts import tools
from spirula import FormatError, spirv
from tests.spirv.samples import SHADER, spirv_as

TYPES = {
    "OpTypeFloat 16": ["1.0007", "-0", "65504", "6e-8", "0x1p+16", "-0x1.8p+16", "0x1.ffcp-1"],
    "OpTypeFloat 32": [
        *("0.1", "1e-45", "3.4028235e38", "16777217", ".5", "5.", "1E3", "0x1p+128", "0x1p-149"),
        *("-0x1.0002p+128", "0x1.fffffffp0", "0x.8p1", "1.00000005960464477539062500000001"),
    ],
    "OpTypeFloat 64": ["0.1", "-1.7976931348623157e308", "4.9e-324", "0x1.8p+1024", "0x1p-1074"],
    "OpTypeFloat 16 BFloat16KHR": ["1.5", "3.14159", "-0x1p+128"],
    "OpTypeFloat 8 Float8E4M3EXT": ["1.5", "448", "-0.3"],
    "OpTypeFloat 8 Float8E5M2EXT": ["1.5", "57344", "-0.3"],
    "OpTypeInt 8 1": ["-128", "127", "0xff", "-0x80", "017"],
    "OpTypeInt 16 0": ["65535", "0xFFFF", "+3"],
    "OpTypeInt 32 1": ["-2147483648", "0x80000000"],
    "OpTypeInt 64 1": ["-1", "0x8000000000000000", "9223372036854775807"],
}


def test_words_are_those_of_spirv_as():
    assert spirv.assemble(SHADER) == spirv_as(SHADER)
    assert spirv.assemble(SHADER, (1, 4)) == spirv_as(SHADER, "--target-env", "spv1.4")


@pytest.mark.parametrize("type", TYPES)
def test_literals_are_those_of_spirv_as(type):
    lines = [f"%c{index} = OpConstant %t {text}" for index, text in enumerate(TYPES[type])]
    text = "\n".join([f"%t = {type}", *lines])
    words = spirv_as(text)
    assert spirv.assemble(text) == words
    assert spirv_as(spirv.disassemble(words)) == words


@pytest.mark.parametrize("width", [16, 32, 64])
def test_any_float_bits_survive_text(width):
    generator = random.Random(width)
    patterns = [generator.getrandbits(width) >> generator.choice((0, 0, 9)) for _ in range(500)]
    patterns += [bits | (1 << width) - (1 << width - 12) for bits in patterns[:50]]
    words = [" ".join(f"!{p >> s & 0xFFFFFFFF}" for s in range(0, width, 32)) for p in patterns]
    lines = [f"%c{index} = OpConstant %t {text}" for index, text in enumerate(words)]
    data = spirv_as("\n".join([f"%t = OpTypeFloat {width}", *lines]))
    text = spirv.disassemble(data)
    assert spirv.assemble(text) == spirv_as(text) == data


def test_disassembly_has_friendly_names_and_reads_back():
    words = spirv_as(SHADER)
    text = spirv.disassemble(words)
    for name in ("%main", "%v3uint", "%float_0_5", "%gl_GlobalInvocationId", "%long_n5000000000"):
        assert f"{name} = " in text
    assert spirv.assemble(text) == spirv_as(text) == words
    assert spirv.assemble(spirv.disassemble(words, names=False)) == words


def test_names_that_clash_or_are_not_ascii_stay_apart():
    names = ["a", "a", "a_0", "2", "", "größe", "gr__e", "x y\n%z"]
    lines = [f'OpName %s{index} "{name}"' for index, name in enumerate(names)]
    lines += [f"%s{index} = OpTypeStruct" for index in range(len(names))]
    words = spirv_as("\n".join(lines))
    assert spirv_as(spirv.disassemble(words)) == words


def test_either_byte_order():
    little = spirv_as(SHADER)
    big = np.frombuffer(little, "<u4").astype(">u4").tobytes()
    assert spirv.encode(spirv.decode(little)) == little
    assert spirv.encode(spirv.decode(big)) == big
    assert spirv.disassemble(big) == spirv.disassemble(little)


def test_unknown_opcodes_and_enumerants_survive():
    words = spirv_as(SHADER) + struct.pack("<4I", 4 << 16 | 65000, 7, 3, 0xFFFFFFFF)
    words += struct.pack("<5I", 5 << 16 | spirv.op.Decorate, 3, 99999, 2, 1)
    assert spirv.encode(spirv.decode(words)) == words
    assert spirv.assemble(spirv.disassemble(words)) == words


def test_immediate_words():
    text = 'OpCapability !1\n!0x00030005 %a "x"\n%a = OpTypeInt !32 0'
    assert spirv.assemble(text) == spirv_as(text)


def test_line_endings_a_byte_order_mark_and_layout_do_not_matter():
    expected = spirv_as(SHADER)
    assert spirv.assemble(b"\xef\xbb\xbf" + SHADER.replace("\n", "\r\n").encode()) == expected
    assert spirv.assemble(SHADER.replace("\n", " ").replace(" = ", "\t=\n")) == expected
    assert spirv.assemble(SHADER.replace("\n", ';"OpNop\n')) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("OpFrobnicate", "not an instruction"),
        ("OpTypeVoid", "needs `%name =`"),
        ("%a = OpNop", "has no result"),
        ("OpCapability Shadr", "'Shadr' is not a Capability"),
        ("%a = OpTypeInt 32", "lacks an operand"),
        ("%a = OpTypeInt 32 0 0", "too many"),
        ("%a = OpConstant %t 256", "does not fit"),
        ("%a = OpConstant %t -1", "does not fit"),
        ("%a = OpConstant %t 1.5", "expected an integer"),
        ("%a = OpConstant %u 1", "no integer or float type"),
        ('OpName %t "open', "no closing quote"),
        ("!1 = OpTypeVoid", "expected an id"),
        ("OpName t 5", "expected an id"),
    ],
)
def test_bad_text_gives_its_line(line, message):
    text = f"; first\n%t = OpTypeInt 8 0\n{line}\nOpNop\n"
    assert spirv_as(text) is None
    with pytest.raises(FormatError, match=message) as caught:
        spirv.assemble(text)
    assert caught.value.line == 3


def test_the_toolkit_needs_neither_numpy_nor_llvm():
    code = (
        "import sys; from spirula import spirv; [getattr(spirv, n) for n in spirv.__all__];"
        "assert not {'numpy', 'llvmlite'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_tables_match_the_grammar():
    script = tools.ROOT / "scripts/generate_tables.py"
    assert subprocess.run([sys.executable, script, "--check"]).returncode == 0
