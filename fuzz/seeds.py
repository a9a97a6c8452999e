"""Valid modules for the reader fuzzer to mutate, made by Spirula itself."""

from functools import cache

import numpy as np

import spirula as sp
from spirula import spirv
from spirula.spirv.tables.enums import (
    BuiltIn,
    Dim,
    ExecutionMode,
    ExecutionModel,
    GroupOperation,
    ImageFormat,
    ImageOperands,
    Scope,
    StorageClass,
)


def _tiles(x, counts):
    tile, i = sp.shared(8, np.float32), sp.global_id(0)
    tile[sp.local_id(0)] = np.sqrt(x[i, 0])
    sp.barrier()
    for k in range(x.shape[1]):
        if tile[k % 8] > 1:
            break
        x[i, k] = tile[k % 8] * np.float32(k)
    sp.atomic_add(counts, i % 4, 1)


def _tiles_module():
    return sp.kernel(_tiles, group=8).module(
        np.ones((8, 3), np.float32), np.zeros(4, np.int32), grid=8
    )


def _helper(b, real):
    """A function with a loop, a switch that falls through, and a value that escapes both."""
    uint, truth = b.type_int(32, 0), b.type_bool()
    function = b.function(real, [real, uint], "helper")
    start, (value, count) = b.current_block, function.parameters
    header, body, first, second, joined, step, done = (b.block() for _ in range(7))
    b.branch(header)
    b.position_at_end(header)
    index = b.phi(uint, (b.uint(0), start))
    b.loop_merge(done, step, 0)
    b.branch(body)
    b.position_at_end(body)
    root = b.glsl_sqrt(real, b.convert_u_to_f(real, index))
    b.selection_merge(joined, 0)
    b.switch(index, joined, (1, first), (2, second))
    b.position_at_end(first)
    b.branch_conditional(b.f_ord_less_than(truth, root, value), second, done)
    b.position_at_end(second)
    b.branch_conditional(b.f_ord_equal(truth, root, value), step, joined)
    b.position_at_end(joined)
    b.branch(step)
    b.position_at_end(step)
    b.add_incoming(index, b.i_add(uint, index, b.uint(1)), step)
    b.branch_conditional(b.u_less_than(truth, index, count), header, done)
    b.position_at_end(done)
    b.return_value(root)
    return function


def _compute():
    b = spirv.Builder()
    real, uint = b.type_float(32), b.type_int(32, 0)
    vec2, vec4, helper = b.type_vector(real, 2), b.type_vector(real, 4), _helper(b, real)
    matrix, size = b.type_matrix(vec2, 2), b.spec_constant(uint, 4, 1, "size")
    main = b.function(b.type_void(), name="main")
    b.entry_point(ExecutionModel.GLCompute, main)
    b.execution_mode_id(main, ExecutionMode.LocalSizeId, size, b.uint(1), b.uint(1))
    b.line("seed.comp", 1)
    item = b.struct({"p": vec2, "weights": b.array(real, 2)})
    block = b.struct({"n": uint, "m": matrix, "items": b.array(item, None)}, "Data", "std430")
    data = b.resource(block, 0, 0, "data")
    scale = b.access(b.push_constants(b.struct({"scale": real}, layout="std430")), 0)
    length = b.spec_constant_op(uint, spirv.op.IMul, size, b.uint(2))
    tile = b.variable(b.array(real, length), StorageClass.Workgroup)
    private = b.variable(vec2, StorageClass.Private, b.constant(vec2, (1, 2)))
    index = b.load(uint, b.access(b.builtin(BuiltIn.GlobalInvocationId), 0))
    element = b.access(data, 2, index)
    whole = b.load(b.pointee(element), element)
    inverse = b.glsl_matrix_inverse(matrix, b.load(matrix, b.access(data, 1)))
    moved = b.matrix_times_vector(vec2, inverse, b.composite_extract(vec2, whole, 0))
    b.store(element, b.composite_insert(b.pointee(element), moved, whole, 0))
    value = b.function_call(real, helper, b.load(real, scale), b.array_length(uint, data, 2))
    total = b.group_non_uniform_f_add(real, Scope.Subgroup, GroupOperation.Reduce, value)
    b.store(b.access(tile, index), b.f_add(real, total, b.dot(real, moved, b.load(vec2, private))))
    b.control_barrier(Scope.Workgroup, Scope.Workgroup, 0x108)
    b.atomic_i_add(uint, b.access(data, 0), Scope.Device, 0, b.bitcast(uint, value))
    image = b.type_image(real, Dim.Dim2D, 0, 0, 0, 2, ImageFormat.Rgba8)
    position = b.composite_construct(b.type_vector(uint, 2), index, index)
    texel = b.vector_shuffle(vec4, moved, moved, 0, 1, 3, 2)
    b.image_write(b.load(image, b.resource(image, 1, 0)), position, texel)
    b.return_()
    return b.to_bytes()


def _fragment():
    b = spirv.Builder()
    real, uint = b.type_float(32), b.type_int(32, 0)
    vec2, vec4 = b.type_vector(real, 2), b.type_vector(real, 4)
    b.entry_point(ExecutionModel.Fragment, b.function(b.type_void()))
    sampled = b.type_sampled_image(b.type_image(real, Dim.Dim2D, 0, 0, 0, 1, ImageFormat.Unknown))
    pictures = b.resource(b.array(sampled, 2), 0, 0)
    picture = b.load(sampled, b.access(pictures, b.load(uint, b.input(uint, 1, flat=True))))
    where, bias = b.d_pdx(vec2, b.load(vec2, b.input(vec2, 0))), b.constant(real, 0.5)
    colour = b.image_sample_implicit_lod(vec4, picture, where, ImageOperands.Bias, bias)
    back, front = b.block(), b.block()
    facing = b.load(b.type_bool(), b.builtin(BuiltIn.FrontFacing))
    b.selection_merge(front, 0)
    b.branch_conditional(facing, front, back)
    b.position_at_end(back)
    b.kill()
    b.position_at_end(front)
    b.store(b.output(vec4, 0), colour)
    b.return_()
    return b.to_bytes()


@cache
def seeds(format):
    if format == "ll":
        return [_tiles_module().compile("llvm")]
    modules = [_compute(), _fragment(), *map(_tiles_module().compile, ("opencl", "vulkan"))]
    return modules if format == "spv" else [spirv.disassemble(data).encode() for data in modules]
