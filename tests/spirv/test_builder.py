import pytest

from spirula import spirv
from spirula.spirv import BuildError
from spirula.spirv.tables.enums import (
    AddressingModel,
    BuiltIn,
    Decoration,
    ExecutionMode,
    ExecutionModel,
    GroupOperation,
    LinkageType,
    MemoryModel,
    Scope,
    StorageClass,
)
from tests.conftest import spirv_val
from tests.spirv.samples import glsl


def start(stage=ExecutionModel.GLCompute, **options):
    b = spirv.Builder(**options)
    main = b.function(b.type_void(), name="main")
    b.entry_point(stage, main, group=(4,) if stage == ExecutionModel.GLCompute else ())
    return b, main


def finish(b, environment="vulkan1.3"):
    b.return_()
    spirv_val(b.to_bytes(), environment)
    return spirv.reflect(b.to_bytes())


def triangular_numbers():
    """values[i] = scale * (0 + 1 + ... + i - 1), with its blocks made in reverse."""
    b, _ = start()
    uint, first = b.type_int(32, 0), b.current_block
    done, step, body, header = (b.block() for _ in range(4))
    values = b.resource(b.struct({"values": b.array(uint, None)}, layout="std430"), 0, 0)
    index = b.load(uint, b.access(b.builtin(BuiltIn.GlobalInvocationId), 0))
    b.branch(header)
    b.position_at_end(header)
    counter, total = (b.phi(uint, (b.uint(0), first)) for _ in range(2))
    more = b.u_less_than(b.type_bool(), counter, index)
    b.loop_merge(done, step, 0)
    b.branch_conditional(more, body, done)
    b.position_at_end(done)
    b.line("sums.py", 12)
    b.store(b.access(values, 0, index), b.i_mul(uint, total, b.spec_constant(uint, 1, id=5)))
    b.return_()
    b.position_at_end(body)
    b.add_incoming(total, b.i_add(uint, total, counter), step)
    b.branch(step)
    b.position_at_end(step)
    b.add_incoming(counter, b.i_add(uint, counter, b.uint(1)), step)
    b.branch(header)
    return b.to_bytes()


def test_blocks_are_written_in_a_valid_order():
    spirv_val(triangular_numbers(), "vulkan1.1")


def test_types_and_constants_are_unique():
    b = spirv.Builder()
    vector = b.type_vector(b.type_float(32), 2)
    assert vector == b.type_vector(b.type_float(32), 2)
    assert b.constant(vector, (1, 0.0)) == b.constant(vector, [1.0, 0])
    assert b.constant(vector, (1, 0.0)) != b.constant(vector, (1, -0.0))


def test_capabilities_version_and_extensions_are_derived():
    b, _ = start()
    assert finish(b)["version"] == "1.0"
    b, _ = start()
    half, long = b.type_float(16), b.type_int(64, 1)
    block = b.resource(b.struct({"h": half, "n": long}, layout="std430"), 0, 0)
    total = b.group_non_uniform_i_add(
        long, Scope.Subgroup, GroupOperation.Reduce, b.constant(long, -1)
    )
    b.atomic_i_add(long, b.access(block, 1), Scope.Device, 0, total)
    found = finish(b)
    assert (found["version"], found["extensions"]) == ("1.3", [])
    assert set(found["capabilities"]) == {
        *("Shader", "Float16", "Int64", "Int64Atomics"),
        *("GroupNonUniformArithmetic", "StorageBuffer16BitAccess"),
    }


def test_an_extension_stands_in_for_a_later_version():
    b, _ = start(highest=(1, 0))
    b.resource(b.struct({"x": b.type_float(32)}, layout="std430"), 0, 0)
    assert finish(b, "vulkan1.0")["extensions"] == ["SPV_KHR_storage_buffer_storage_class"]


@pytest.mark.parametrize("layout", ["std140", "std430", "scalar"])
def test_struct_layouts_are_those_of_glslang(layout):
    b, _ = start()
    real = b.type_float(32)
    vec2, vec3 = b.type_vector(real, 2), b.type_vector(real, 3)
    inner = b.struct({"p": vec2, "q": real})
    members = {"a": real, "b": vec3, "c": b.array(real, 3), "d": b.type_matrix(vec2, 3)}
    members |= {"e": b.array(inner, 2), "f": real, "g": b.array(vec3, None)}
    b.resource(b.struct(members, layout=layout), 0, 0)
    b.return_()
    reference = glsl(f"""#extension GL_EXT_scalar_block_layout : require
        struct S {{ vec2 p; float q; }};
        layout(binding = 0, {layout}) buffer B {{
            float a; vec3 b; float c[3]; mat3x2 d; S e[2]; float f; vec3 g[];
        }};
        void main() {{ a = 1; }}""")
    ours, theirs = (
        [
            (member["name"], member["offset"], member.get("strides"))
            for member in spirv.reflect(code)["entry_points"][0]["resources"][0]["members"]
        ]
        for code in (b.to_bytes(), reference)
    )
    assert ours == theirs


@pytest.mark.parametrize(
    ("stage", "modes", "inputs", "outputs"),
    [
        ("Vertex", [], ["VertexIndex", "InstanceIndex", "DrawIndex"], ["Position", "ClipDistance"]),
        ("TessellationControl", [("OutputVertices", 3)], ["InvocationId"], ["TessLevelOuter"]),
        ("TessellationEvaluation", [("Triangles",)], ["TessCoord", "TessLevelInner"], ["Position"]),
        (
            "Geometry",
            [("Triangles",), ("OutputPoints",), ("OutputVertices", 1), ("Invocations", 1)],
            ["InvocationId"],
            ["Position", "Layer"],
        ),
        (
            "Fragment",
            [("OriginUpperLeft",)],
            ["FragCoord", "FrontFacing", "Layer", "SampleId"],
            ["FragDepth"],
        ),
        ("GLCompute", [], ["WorkgroupId", "LocalInvocationIndex", "SubgroupSize"], []),
    ],
)
def test_built_ins_suit_their_stage(stage, modes, inputs, outputs):
    b, main = start(getattr(ExecutionModel, stage))
    for name, *operands in modes:
        b.execution_mode(main, getattr(ExecutionMode, name), *operands)
    for name in (*inputs, *outputs):
        variable = b.builtin(getattr(BuiltIn, name))
        b.load(b.pointee(variable), variable)
    (found,) = finish(b)["entry_points"]
    assert [variable["builtin"] for variable in found["inputs"]] == inputs
    assert [variable["builtin"] for variable in found["outputs"]] == outputs


def test_a_kernel_with_an_imported_function():
    b = spirv.Builder(AddressingModel.Physical64, MemoryModel.OpenCL)
    real = b.type_float(32)
    main = b.function(b.type_void(), [b.type_pointer(StorageClass.CrossWorkgroup, real)])
    b.entry_point(ExecutionModel.Kernel, main, "fill")
    helper = b.function(real, [real], "helper", linkage=LinkageType.Import)
    index = b.load(b.type_int(64, 0), b.access(b.builtin(BuiltIn.GlobalInvocationId), 0))
    value = b.function_call(real, helper, b.cl_exp(real, b.convert_u_to_f(real, index)))
    b.store(main.parameters[0], value)
    assert finish(b, "opencl2.2")["entry_points"][0]["arguments"][0]["size"] == 8


def test_a_struct_that_points_to_itself():
    b, _ = start(addressing=AddressingModel.PhysicalStorageBuffer64)
    link = b.type_forward_pointer(StorageClass.PhysicalStorageBuffer)
    node = b.struct({"value": b.type_float(32), "next": link}, "Node", "std430")
    b.point_to(link, node)
    b.load(link, b.access(b.push_constants(node), 1))
    assert finish(b)["entry_points"][0]["arguments"][1]["offset"] == 8


def after_return(b, real):
    b.return_()
    b.f_negate(real, b.constant(real, 1))


def from_another_function(b, real):
    value = b.f_negate(real, b.constant(real, 1))
    b.function(real)
    b.return_value(value)


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda b, real: b.i_add(real, b.uint(1), b.uint(1)), BuildError, "OpIAdd"),
        (lambda b, real: b.f_add(real, 1.0, 2.0), TypeError, "needs Id"),
        (lambda b, real: b.f_negate(real, real), BuildError, "not a value"),
        (lambda b, real: b.glsl_sqrt(real, b.uint(4)), BuildError, "do not fit"),
        (lambda b, real: b.f_negate(real, spirv.Builder().uint(1)), BuildError, "another builder"),
        (lambda b, real: b.store(b.variable(real), b.uint(1)), BuildError, "OpStore"),
        (lambda b, real: b.store(b.input(real, 0), b.constant(real, 1)), BuildError, "read-only"),
        (lambda b, real: b.return_value(b.uint(1)), BuildError, "wrong type"),
        (lambda b, real: b.branch(b.current_block), BuildError, "not a block"),
        (lambda b, real: b.builtin(BuiltIn.FragCoord), BuildError, "GLCompute stage has no"),
        (lambda b, real: b.constant(b.type_int(8, 0), 256), BuildError, "does not fit"),
        (lambda b, real: b.constant(b.type_vector(real, 2), [1]), BuildError, "2 parts"),
        (lambda b, real: b.type_vector(real, 1), BuildError, "2 to"),
        (lambda b, real: b.decorate(real, Decoration.Location), TypeError, "lacks an operand"),
        (lambda b, real: b.decorate(real, 9999), BuildError, "no Decoration"),
        (lambda b, real: b.resource(b.struct({"x": real}), 0, 0), BuildError, "layout"),
        (lambda b, real: b.to_bytes(), BuildError, "no terminator"),
        (after_return, BuildError, "terminator already"),
        (from_another_function, BuildError, "another function"),
    ],
)
def test_misuse_raises_at_the_call(misuse, error, message):
    b, _ = start()
    with pytest.raises(error, match=message):
        misuse(b, b.type_float(32))
