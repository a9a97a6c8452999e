"""The type of each common built-in variable, and the stages that read or write it."""

from __future__ import annotations

from typing import NamedTuple

from spirula.spirv.tables.enums import BuiltIn, ExecutionModel

_VERTEX, _CONTROL = ExecutionModel.Vertex, ExecutionModel.TessellationControl
_EVALUATION, _GEOMETRY = ExecutionModel.TessellationEvaluation, ExecutionModel.Geometry
_FRAGMENT, _KERNEL = ExecutionModel.Fragment, ExecutionModel.Kernel
_COMPUTE = (ExecutionModel.GLCompute, _KERNEL)
_LATER = (_CONTROL, _EVALUATION, _GEOMETRY)
_GRAPHICS = (_VERTEX, *_LATER, _FRAGMENT)


class Use(NamedTuple):
    """`scalar` is "float", "int", "uint", "bool", or "size" for a kernel's `size_t`, else "uint".

    `length` is that of an array. One that is `per_vertex` is an array in stages that see several.
    """

    scalar: str
    lanes: int = 1
    inputs: tuple[int, ...] = ()
    outputs: tuple[int, ...] = ()
    length: int = 0
    per_vertex: bool = False


_DISTANCES = Use("float", 1, (*_LATER, _FRAGMENT), (_VERTEX, *_LATER), 1, per_vertex=True)
_LAYER = Use("int", 1, (_FRAGMENT,), (_VERTEX, _EVALUATION, _GEOMETRY))

USES = {
    BuiltIn.Position: Use("float", 4, _LATER, (_VERTEX, *_LATER), per_vertex=True),
    BuiltIn.PointSize: Use("float", 1, _LATER, (_VERTEX, *_LATER), per_vertex=True),
    BuiltIn.ClipDistance: _DISTANCES,
    BuiltIn.CullDistance: _DISTANCES,
    **dict.fromkeys(
        (
            *(BuiltIn.VertexIndex, BuiltIn.InstanceIndex),
            *(BuiltIn.BaseVertex, BuiltIn.BaseInstance, BuiltIn.DrawIndex),
        ),
        Use("int", 1, (_VERTEX,)),
    ),
    BuiltIn.PrimitiveId: Use("int", 1, (*_LATER, _FRAGMENT), (_GEOMETRY,)),
    BuiltIn.InvocationId: Use("int", 1, (_CONTROL, _GEOMETRY)),
    BuiltIn.Layer: _LAYER,
    BuiltIn.ViewportIndex: _LAYER,
    BuiltIn.ViewIndex: Use("int", 1, _GRAPHICS),
    BuiltIn.TessLevelOuter: Use("float", 1, (_EVALUATION,), (_CONTROL,), 4),
    BuiltIn.TessLevelInner: Use("float", 1, (_EVALUATION,), (_CONTROL,), 2),
    BuiltIn.TessCoord: Use("float", 3, (_EVALUATION,)),
    BuiltIn.PatchVertices: Use("int", 1, (_CONTROL, _EVALUATION)),
    BuiltIn.FragCoord: Use("float", 4, (_FRAGMENT,)),
    BuiltIn.PointCoord: Use("float", 2, (_FRAGMENT,)),
    BuiltIn.SamplePosition: Use("float", 2, (_FRAGMENT,)),
    BuiltIn.FrontFacing: Use("bool", 1, (_FRAGMENT,)),
    BuiltIn.HelperInvocation: Use("bool", 1, (_FRAGMENT,)),
    BuiltIn.SampleId: Use("int", 1, (_FRAGMENT,)),
    BuiltIn.SampleMask: Use("int", 1, (_FRAGMENT,), (_FRAGMENT,), 1),
    BuiltIn.FragDepth: Use("float", 1, (), (_FRAGMENT,)),
    **dict.fromkeys(
        (BuiltIn.NumWorkgroups, BuiltIn.WorkgroupId, BuiltIn.LocalInvocationId),
        Use("size", 3, _COMPUTE),
    ),
    BuiltIn.GlobalInvocationId: Use("size", 3, _COMPUTE),
    BuiltIn.LocalInvocationIndex: Use("size", 1, _COMPUTE),
    **dict.fromkeys(
        (
            *(BuiltIn.WorkgroupSize, BuiltIn.EnqueuedWorkgroupSize),
            *(BuiltIn.GlobalSize, BuiltIn.GlobalOffset),
        ),
        Use("size", 3, (_KERNEL,)),
    ),
    BuiltIn.GlobalLinearId: Use("size", 1, (_KERNEL,)),
    BuiltIn.WorkDim: Use("uint", 1, (_KERNEL,)),
    **dict.fromkeys((BuiltIn.NumSubgroups, BuiltIn.SubgroupId), Use("uint", 1, _COMPUTE)),
    **dict.fromkeys(
        (BuiltIn.SubgroupSize, BuiltIn.SubgroupLocalInvocationId),
        Use("uint", 1, (*_GRAPHICS, *_COMPUTE)),
    ),
    **dict.fromkeys(
        range(BuiltIn.SubgroupEqMask, BuiltIn.SubgroupLtMask + 1),
        Use("uint", 4, (*_GRAPHICS, *_COMPUTE)),
    ),
}
