"""One front end for each input language, each producing `spirula.ir`.

The LLVM and SPIR-V front ends give an OpenCL-style module the same form, and the `opencl` and
`llvm` writers read it. Every note is optional. A `Decoration` key holds a tuple of its operands;
one that may repeat (`FuncParamAttr`, `UserSemantic`) holds the operands of all its occurrences.

| Where | Key | Value |
|---|---|---|
| `Module.notes` | "source" | `(SourceLanguage, version)`, as `(OpenCL_C, 102000)` |
| | "source_extensions" | A tuple of names, as "cl_khr_fp16" |
| | "memory_model" | A `MemoryModel`, if it is not `OpenCL` |
| Function | `linkage`, `control` | `Import` for a declaration; None for a kernel or internal one |
| | `FuncParamAttr` | Of its result: `Zext`, `Sext`, `NoAlias` |
| | "pointee" | What a pointer result points to |
| `Entry` | `group` | `reqd_work_group_size` |
| | `modes` | `LocalSizeHint`, `VecTypeHint`, `SubgroupSize`, `ContractionOff`, …: literals |
| Parameter | `name` | The kernel argument's name |
| | `FuncParamAttr` | `ByVal`, `Sret`, `NoAlias`, `NoCapture`, `NoWrite`, `Zext`, `Sext`, … |
| | `Alignment`, `MaxByteOffset`, `Volatile` | From `align`, `dereferenceable`, the qualifier |
| | "pointee" | An `ir.Type`: always with `ByVal` and `Sret`, else where it is known |
| | "type_name", "type_qualifier", "access_qualifier" | Text: "float4*", "const", "read_only" |
| Global | `linkage`, `constant`, `alignment` | No initialiser and `Import` for a declaration |
| Instruction | `FPRoundingMode` | On a conversion. `SaturatedConversion` is the flag `SATURATE` |
| | `FPFastMathMode` | The exact mask; `FAST` is set only if it allows approximations |
| | "pointee" | The element type of an async copy or a `cl.prefetch` |
| A branch | "loop_control" | On a back edge or a `Loop`: `(LoopControl mask, *literals)` |

- Under `ContractionOff`, float arithmetic is also flagged `EXACT`.
- A `ByVal` parameter is a `Function` pointer, and the callee sees a copy. A kernel is never called:
  where the source calls one, the kernel is a wrapper around a function with its body.
- LLVM's address spaces 0 to 4 are `Function`, `CrossWorkgroup`, `UniformConstant`, `Workgroup` and
  `Generic`. A private global is `Function` too. Casts between them are `PtrCastToGeneric`,
  `GenericCastToPtr` and `GenericCastToPtrExplicit`, as instructions or as an `Expression`.
- An `Expression` is one of those casts, `PtrAdd`, `ConvertPtrToU`, `ConvertUToPtr`, `Bitcast` or
  integer arithmetic. Inside functions the LLVM front end makes instructions instead.
- A position is `BuiltIn(built-in, axis)`, an integer of the pointer's width; `WorkDim` and the
  subgroup's numbers are i32. A subgroup mask is four of them, with axes 0 to 3.
- An image is `Image(void, dim, depth, arrayed, multisampled, 0, Unknown, access)`. The result or
  texel type of an access tells float from integer. Integer accesses carry the image operand
  `SignExtend` or `ZeroExtend` where the sign is known. The mask is the one immediate.
- The other handles are `Opaque(TypeSampler)`, `Opaque(TypeSampledImage, image)`,
  `Opaque(TypePipe, access)`, `Opaque(TypeEvent)`, `TypeDeviceEvent`, `TypeQueue` and
  `TypeReserveId`. A literal sampler is `Expression(ConstantSampler, type, (), (addressing,
  normalized, filter))`. A struct with no body is `Opaque(TypeOpaque, name)`.
- `cl.*` operands are as in OpenCL.std, with scalars already widened to vectors. Its literals (the
  `n` of `vloadn`, the rounding mode of `vstore_half_r`) are immediates. `cl.printf` takes the
  format's address and then the values.
"""
