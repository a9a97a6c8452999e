import struct
import subprocess

import pytest

from scripts import tools
from spirula import FormatError, spirv
from tests.spirv.samples import SHADER, glsl, spirv_as


def test_a_valid_module_passes():
    assert len(spirv.check(spirv_as(SHADER)).functions) == 1


def test_every_truncation_is_refused_with_a_position():
    words = spirv_as(SHADER)
    for length in range(len(words)):
        with pytest.raises(FormatError) as caught:
            spirv.check(words[:length])
        assert 0 <= caught.value.word <= length // 4


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Sqrt %old", "Sqrt %nothing", "never defined"),
        ("Sqrt %old", "Sqrt !0", "never defined"),
        ("Sqrt %old", "Sqrt %x", "types do not fit"),
        ("Sqrt %old", "Sqrt %float", "not a value"),
        ("OpStore %element %new", "OpStore %element %root", "every path"),
        ("OpStore %element %new", "OpStore %element %x", "pointer to the value's type"),
        ("%ids 0", "%ids 3", "past the end"),
        ("%data %zero %x", "%data %x %x", "constant index"),
        ("%half %start %root %case", "%half %start", "each edge"),
        ("%half %start %root %case", "%zero %start %root %case", "types differ"),
        ("OpBranch %end", "OpBranch %start", "not a block"),
        ("OpBranch %end", "OpBranch %void", "not a block"),
        ("OpReturn", "OpReturnValue %half", "wrong type"),
        ("OpReturn", "OpCapability Shader", "cannot stand in a block"),
        ("%root = OpExtInst", "%old = OpExtInst", "defined twice"),
        ("OpTypeVector %uint 3", "OpTypeVector %void 3", "scalars"),
        ("OpTypeStruct %floats", "OpTypeStruct %Data", "declared before"),
        ("OpTypeFloat 32", "OpTypeFloat !33", "width"),
        ("%Data 0 Offset", "%Data 1 Offset", "constant index under 1"),
        ("GLCompute %main", "GLCompute %zero", "not a defined function"),
        ("%in_ptr Input", "%in_ptr Output", "storage class"),
        ("OpDecorate %Data Block", "OpDecorate %Data !9999", "not a known Decoration"),
        ("OpLine %file 3 1", "%again = OpFunctionCall %float %main", "differ"),
        ("%bool = OpTypeBool", "%double = OpTypeFloat 64", "capability Float64"),
        (
            "OpExecutionMode %main LocalSize 4 1 1",
            "OpExecutionModeId %main LocalSizeId %x %x %x",
            "neither a constant",
        ),
        ("%data Binding 0", "%Data Binding 0", "cannot have this decoration"),
        ("%bool = OpTypeBool", 'OpExtension "late"', "section"),
    ],
)
def test_an_inconsistent_module_is_refused_at_its_line(old, new, message):
    text = SHADER.replace(old, new)
    if words := spirv_as(text):
        judged = subprocess.run([tools.find("spirv-val"), "-"], input=words, capture_output=True)
        assert judged.returncode != 0
    with pytest.raises(FormatError, match=message if words else None) as caught:
        spirv.check(spirv.parse(text))
    if words:
        assert caught.value.line == SHADER[: SHADER.index(old)].count("\n") + 1


@pytest.mark.parametrize("bound", [0, 5, 1 << 22, 0xFFFFFFFF])
def test_the_bound_must_be_sane(bound):
    words = spirv_as(SHADER)
    with pytest.raises(FormatError, match="bound"):
        spirv.check(words[:12] + struct.pack("<I", bound) + words[16:])


def test_an_image_needs_all_its_coordinates():
    source = "layout(binding = 0, r32f) uniform image2D i; void main() { imageLoad(i, ivec2(0)); }"
    text = spirv.disassemble(glsl(source))
    with pytest.raises(FormatError, match="coordinates"):
        spirv.check(spirv.parse(text.replace(" 2D ", " 3D ")))
    with pytest.raises(FormatError, match="coordinates"):
        spirv.check(spirv.parse(text.replace("OpTypeInt 32 1", "OpTypeFloat 32")))


def test_a_buffer_needs_its_layout():
    with pytest.raises(FormatError, match="needs an ArrayStride"):
        spirv.check(spirv_as(SHADER.replace("OpDecorate %floats ArrayStride 4", "")))


def test_a_shader_cannot_recurse():
    with pytest.raises(FormatError, match="call itself"):
        spirv.check(spirv_as(SHADER.replace("OpLine %file 3 1", "%r = OpFunctionCall %void %main")))


@pytest.mark.parametrize(("parts", "message"), [(1, "nest more than"), (2, "parts")])
def test_types_have_limits(parts, message):
    nested = "".join(f"%t{n + 1} = OpTypeStruct{f' %t{n}' * parts}\n" for n in range(2000))
    text = SHADER.replace("%bool = OpTypeBool", "%t0 = OpTypeBool\n" + nested)
    with pytest.raises(FormatError, match=message):
        spirv.check(spirv.assemble(text))
