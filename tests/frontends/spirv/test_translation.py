import numpy as np
import pytest
from llvmlite import binding

import spirula as sp
from spirula import ir, spirv
from spirula.frontends.spirv import translate
from spirula.ir.verifier import verify
from spirula.spirv.tables.enums import Decoration, ExecutionMode, StorageClass
from tests.frontends.spirv.programs import program
from tests.spirv.samples import SHADER, glsl


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_control_flow_keeps_its_meaning(seed, optimize):
    source, evaluate = program(seed)
    data = np.arange(64, dtype=np.uint32)
    sp.load(glsl(source, optimize=optimize))["main"](data, grid=64, device="cpu")
    assert data.tolist() == [evaluate(a) for a in range(64)]


STAGES = {
    "vert": """layout(location = 0) in vec3 p; layout(binding = 0) uniform U { mat4 m; };
        void main() { gl_Position = m * vec4(p, gl_InstanceIndex); }""",
    "tesc": """layout(vertices = 3) out; layout(location = 0) patch out float w;
        void main() { gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
                      barrier(); gl_TessLevelOuter[0] = w = 2; }""",
    "tese": """layout(quads) in;
        void main() { gl_Position = gl_in[1].gl_Position * gl_TessCoord.x; }""",
    "geom": """layout(lines) in; layout(points, max_vertices = 2) out;
        void main() { for (int i = 0; i < 2; i++) { gl_Position = gl_in[i].gl_Position;
                      EmitVertex(); } EndPrimitive(); }""",
    "frag": """layout(location = 3) flat in ivec2 p; layout(location = 0) out vec4 colour;
        layout(set = 2, binding = 1) uniform sampler2D pictures[4];
        void main() { if (p.y < 0) discard;
                      colour = texture(pictures[p.x], dFdx(gl_FragCoord.xy)); }""",
}


@pytest.mark.parametrize("stage", STAGES)
def test_each_graphics_stage_becomes_llvm_ir(stage):
    text = sp.load(glsl(STAGES[stage], stage)).compile("llvm").decode()
    module = binding.parse_assembly(text)
    module.verify()
    assert not module.get_function("main").is_declaration


def test_a_stage_keeps_its_interface():
    module = translate(spirv.decode(glsl(STAGES["frag"], "frag")))
    verify(module)
    variables = {variable.name: variable for variable in module.globals}
    assert variables["p"].type is ir.Pointer(StorageClass.Input, ir.Vector(ir.i32, 2))
    assert variables["p"].decorations == {
        Decoration.Flat: (),
        Decoration.Location: (3,),
        "signed": True,
    }
    assert variables["pictures"].decorations[Decoration.DescriptorSet] == (2,)
    ((_, entry),) = module.entries()
    assert entry.modes == {ExecutionMode.OriginUpperLeft: ()}


KERNEL = """
OpCapability Addresses
OpCapability Kernel
OpCapability Int8
OpCapability Int64
OpMemoryModel Physical{width} OpenCL
OpEntryPoint Kernel %main "sums" %id
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorate %step SpecId 7
%void = OpTypeVoid
%bool = OpTypeBool
%uchar = OpTypeInt 8 0
%size = OpTypeInt {width} 0
%sizes = OpTypeVector %size 3
%Pair = OpTypeStruct %uchar %size
%id_ptr = OpTypePointer Input %sizes
%axis_ptr = OpTypePointer Input %size
%pair_ptr = OpTypePointer CrossWorkgroup %Pair
%size_ptr = OpTypePointer CrossWorkgroup %size
%signature = OpTypeFunction %void %pair_ptr
%zero = OpConstant %size 0
%second = OpConstant %uchar 1
%step = OpSpecConstant %size 1
%double = OpSpecConstantOp %size IAdd %step %step
%id = OpVariable %id_ptr Input
%main = OpFunction %void None %signature
%pairs = OpFunctionParameter %pair_ptr
%start = OpLabel
%axis = OpAccessChain %axis_ptr %id %zero
%x = OpLoad %size %axis
OpBranch %loop
%done = OpLabel
%field = OpInBoundsPtrAccessChain %size_ptr %pairs %x %second
OpStore %field %total
OpReturn
%loop = OpLabel
%count = OpPhi %size %zero %start %next %loop
%total = OpPhi %size %zero %start %sum %loop
%sum = OpIAdd %size %total %count
%next = OpIAdd %size %count %double
%more = OpULessThan %bool %count %x
OpBranchConditional %more %loop %done
OpFunctionEnd
"""


@pytest.mark.parametrize("width", [32, 64])
def test_a_kernel_of_either_address_width(width, device):
    pairs = np.zeros(16, np.dtype([("tag", "u1"), ("total", f"u{width // 8}")], align=True))
    module = sp.load(KERNEL.format(width=width).encode())
    binding.parse_assembly(module.compile("llvm").decode()).verify()
    module["sums"](pairs, grid=16, constants={7: 2})
    assert pairs["total"].tolist() == [sum(range(0, x, 4)) for x in range(16)]


def test_a_kernel_may_misplace_its_loop_hint():
    text = KERNEL.format(width=64).replace("%more =", "OpLoopMerge %done %loop Unroll\n%more =")
    (function,) = translate(spirv.parse(text)).functions
    assert function.blocks[1].instructions[-1].decorations == {"loop_control": (1,)}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("GLCompute", "MeshEXT", "the MeshEXT stage"),
        ("%bool = OpTypeBool", "%odd = OpTypeInt 24 0", "arbitrary-precision"),
        ("%bool = OpTypeBool", "%brain = OpTypeFloat 16 BFloat16KHR", "BFloat16KHR"),
    ],
)
def test_features_are_refused_by_name(old, new, message):
    declared = "OpCapability MeshShadingEXT OpCapability BFloat16TypeKHR\n"
    with pytest.raises(sp.CompileError, match=message):
        translate(spirv.parse(declared + SHADER.replace(old, new)))


def test_unstructured_flow_in_a_shader_reaches_no_device(device):
    module = sp.load(SHADER.replace("OpSelectionMerge %end None", "").encode())
    with pytest.raises(sp.FormatError, match=r"line \d+.*not structured"):
        module["main"](np.zeros(4, np.float32), grid=4)


def test_long_and_deep_input_gives_no_recursion_error():
    def body(text):
        source = f"layout(binding = 0) buffer B {{ int x; }}; void main() {{ {text} }}"
        return spirv.decode(glsl(source))

    verify(translate(body("if (x > 0) x--;" * 1500)))
    with pytest.raises(sp.CompileError, match="nesting"):
        translate(body("if (x-- > 0) {" * 200 + "}" * 200))
    chain = "".join(f"%s{n + 1} = OpSpecConstantOp %uint IAdd %s{n} %zero\n" for n in range(2000))
    chain = "%s0 = OpSpecConstant %uint 1\n" + chain
    with pytest.raises(sp.CompileError, match="nesting constants"):
        translate(spirv.parse(SHADER.replace("%id = OpVariable", chain + "%id = OpVariable")))
