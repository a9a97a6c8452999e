"""A method of `Builder` for each instruction.

Generated from Khronos's grammar by scripts/generate_tables.py.
"""

# ruff: noqa: E501
# fmt: off
from spirula.spirv.handles import Id


class Methods:
    def instruction(self, opcode: int, *operands: object) -> Id:
        raise NotImplementedError

    def extended(self, name: str, number: int, result_type: Id, *operands: object) -> Id:
        raise NotImplementedError

    def nop(self) -> None:
        self.instruction(0)

    def undef(self, result_type: Id) -> Id:
        return self.instruction(1, result_type)

    def source_continued(self, continued_source: str) -> None:
        self.instruction(2, continued_source)

    def source(self, source_language: int, version: int, file: Id | None = None, source: str | None = None) -> None:
        self.instruction(3, source_language, version, file, source)

    def source_extension(self, extension: str) -> None:
        self.instruction(4, extension)

    def name(self, target: Id, name: str) -> None:
        self.instruction(5, target, name)

    def member_name(self, type: Id, member: int, name: str) -> None:
        self.instruction(6, type, member, name)

    def ext_inst(self, result_type: Id, set: Id, instruction: int, *rest: int | float | str) -> Id:
        return self.instruction(12, result_type, set, instruction, *rest)

    def execution_mode(self, entry_point: Id, mode: int, *rest: int | float | str) -> None:
        self.instruction(16, entry_point, mode, *rest)

    def type_void(self) -> Id:
        return self.instruction(19)

    def type_bool(self) -> Id:
        return self.instruction(20)

    def type_int(self, width: int, signedness: int) -> Id:
        return self.instruction(21, width, signedness)

    def type_float(self, width: int, floating_point_encoding: int | None = None) -> Id:
        return self.instruction(22, width, floating_point_encoding)

    def type_vector(self, component_type: Id, component_count: int) -> Id:
        return self.instruction(23, component_type, component_count)

    def type_matrix(self, column_type: Id, column_count: int) -> Id:
        return self.instruction(24, column_type, column_count)

    def type_image(self, sampled_type: Id, dim: int, depth: int, arrayed: int, ms: int, sampled: int, image_format: int, access_qualifier: int | None = None) -> Id:
        return self.instruction(25, sampled_type, dim, depth, arrayed, ms, sampled, image_format, access_qualifier)

    def type_sampler(self) -> Id:
        return self.instruction(26)

    def type_sampled_image(self, image_type: Id) -> Id:
        return self.instruction(27, image_type)

    def type_array(self, element_type: Id, length: Id) -> Id:
        return self.instruction(28, element_type, length)

    def type_runtime_array(self, element_type: Id) -> Id:
        return self.instruction(29, element_type)

    def type_struct(self, *member_0_type: Id) -> Id:
        return self.instruction(30, *member_0_type)

    def type_opaque(self, the_name_of_the_opaque_type: str) -> Id:
        return self.instruction(31, the_name_of_the_opaque_type)

    def type_pointer(self, storage_class: int, type: Id) -> Id:
        return self.instruction(32, storage_class, type)

    def type_function(self, return_type: Id, *parameter_0_type: Id) -> Id:
        return self.instruction(33, return_type, *parameter_0_type)

    def type_event(self) -> Id:
        return self.instruction(34)

    def type_device_event(self) -> Id:
        return self.instruction(35)

    def type_reserve_id(self) -> Id:
        return self.instruction(36)

    def type_queue(self) -> Id:
        return self.instruction(37)

    def type_pipe(self, qualifier: int) -> Id:
        return self.instruction(38, qualifier)

    def constant_true(self, result_type: Id) -> Id:
        return self.instruction(41, result_type)

    def constant_false(self, result_type: Id) -> Id:
        return self.instruction(42, result_type)

    def constant_composite(self, result_type: Id, *constituents: Id) -> Id:
        return self.instruction(44, result_type, *constituents)

    def constant_sampler(self, result_type: Id, sampler_addressing_mode: int, param: int, sampler_filter_mode: int) -> Id:
        return self.instruction(45, result_type, sampler_addressing_mode, param, sampler_filter_mode)

    def constant_null(self, result_type: Id) -> Id:
        return self.instruction(46, result_type)

    def spec_constant_true(self, result_type: Id) -> Id:
        return self.instruction(48, result_type)

    def spec_constant_false(self, result_type: Id) -> Id:
        return self.instruction(49, result_type)

    def spec_constant_composite(self, result_type: Id, *constituents: Id) -> Id:
        return self.instruction(51, result_type, *constituents)

    def spec_constant_op(self, result_type: Id, opcode: int, *rest: int | float | str) -> Id:
        return self.instruction(52, result_type, opcode, *rest)

    def function_call(self, result_type: Id, function: Id, *argument_0: Id) -> Id:
        return self.instruction(57, result_type, function, *argument_0)

    def image_texel_pointer(self, result_type: Id, image: Id, coordinate: Id, sample: Id) -> Id:
        return self.instruction(60, result_type, image, coordinate, sample)

    def load(self, result_type: Id, pointer: Id, memory_access: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(61, result_type, pointer, memory_access, *rest)

    def store(self, pointer: Id, object: Id, memory_access: int | None = None, *rest: int | float | str) -> None:
        self.instruction(62, pointer, object, memory_access, *rest)

    def copy_memory(self, target: Id, source: Id, memory_access: int | None = None, *rest: int | float | str) -> None:
        self.instruction(63, target, source, memory_access, *rest)

    def copy_memory_sized(self, target: Id, source: Id, size: Id, memory_access: int | None = None, *rest: int | float | str) -> None:
        self.instruction(64, target, source, size, memory_access, *rest)

    def access_chain(self, result_type: Id, base: Id, *indexes: Id) -> Id:
        return self.instruction(65, result_type, base, *indexes)

    def in_bounds_access_chain(self, result_type: Id, base: Id, *indexes: Id) -> Id:
        return self.instruction(66, result_type, base, *indexes)

    def ptr_access_chain(self, result_type: Id, base: Id, element: Id, *indexes: Id) -> Id:
        return self.instruction(67, result_type, base, element, *indexes)

    def array_length(self, result_type: Id, structure: Id, array_member: int) -> Id:
        return self.instruction(68, result_type, structure, array_member)

    def generic_ptr_mem_semantics(self, result_type: Id, pointer: Id) -> Id:
        return self.instruction(69, result_type, pointer)

    def in_bounds_ptr_access_chain(self, result_type: Id, base: Id, element: Id, *indexes: Id) -> Id:
        return self.instruction(70, result_type, base, element, *indexes)

    def decorate(self, target: Id, decoration: int, *rest: int | float | str) -> None:
        self.instruction(71, target, decoration, *rest)

    def member_decorate(self, structure_type: Id, member: int, decoration: int, *rest: int | float | str) -> None:
        self.instruction(72, structure_type, member, decoration, *rest)

    def decoration_group(self) -> Id:
        return self.instruction(73)

    def group_decorate(self, decoration_group: Id, *targets: Id) -> None:
        self.instruction(74, decoration_group, *targets)

    def group_member_decorate(self, decoration_group: Id, *targets: tuple[Id, int]) -> None:
        self.instruction(75, decoration_group, *targets)

    def vector_extract_dynamic(self, result_type: Id, vector: Id, index: Id) -> Id:
        return self.instruction(77, result_type, vector, index)

    def vector_insert_dynamic(self, result_type: Id, vector: Id, component: Id, index: Id) -> Id:
        return self.instruction(78, result_type, vector, component, index)

    def vector_shuffle(self, result_type: Id, vector_1: Id, vector_2: Id, *components: int) -> Id:
        return self.instruction(79, result_type, vector_1, vector_2, *components)

    def composite_construct(self, result_type: Id, *constituents: Id) -> Id:
        return self.instruction(80, result_type, *constituents)

    def composite_extract(self, result_type: Id, composite: Id, *indexes: int) -> Id:
        return self.instruction(81, result_type, composite, *indexes)

    def composite_insert(self, result_type: Id, object: Id, composite: Id, *indexes: int) -> Id:
        return self.instruction(82, result_type, object, composite, *indexes)

    def copy_object(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(83, result_type, operand)

    def transpose(self, result_type: Id, matrix: Id) -> Id:
        return self.instruction(84, result_type, matrix)

    def sampled_image(self, result_type: Id, image: Id, sampler: Id) -> Id:
        return self.instruction(86, result_type, image, sampler)

    def image_sample_implicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(87, result_type, sampled_image, coordinate, image_operands, *rest)

    def image_sample_explicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, image_operands: int, *rest: int | float | str) -> Id:
        return self.instruction(88, result_type, sampled_image, coordinate, image_operands, *rest)

    def image_sample_dref_implicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, d_ref: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(89, result_type, sampled_image, coordinate, d_ref, image_operands, *rest)

    def image_sample_dref_explicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, d_ref: Id, image_operands: int, *rest: int | float | str) -> Id:
        return self.instruction(90, result_type, sampled_image, coordinate, d_ref, image_operands, *rest)

    def image_sample_proj_implicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(91, result_type, sampled_image, coordinate, image_operands, *rest)

    def image_sample_proj_explicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, image_operands: int, *rest: int | float | str) -> Id:
        return self.instruction(92, result_type, sampled_image, coordinate, image_operands, *rest)

    def image_sample_proj_dref_implicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, d_ref: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(93, result_type, sampled_image, coordinate, d_ref, image_operands, *rest)

    def image_sample_proj_dref_explicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, d_ref: Id, image_operands: int, *rest: int | float | str) -> Id:
        return self.instruction(94, result_type, sampled_image, coordinate, d_ref, image_operands, *rest)

    def image_fetch(self, result_type: Id, image: Id, coordinate: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(95, result_type, image, coordinate, image_operands, *rest)

    def image_gather(self, result_type: Id, sampled_image: Id, coordinate: Id, component: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(96, result_type, sampled_image, coordinate, component, image_operands, *rest)

    def image_dref_gather(self, result_type: Id, sampled_image: Id, coordinate: Id, d_ref: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(97, result_type, sampled_image, coordinate, d_ref, image_operands, *rest)

    def image_read(self, result_type: Id, image: Id, coordinate: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(98, result_type, image, coordinate, image_operands, *rest)

    def image_write(self, image: Id, coordinate: Id, texel: Id, image_operands: int | None = None, *rest: int | float | str) -> None:
        self.instruction(99, image, coordinate, texel, image_operands, *rest)

    def image(self, result_type: Id, sampled_image: Id) -> Id:
        return self.instruction(100, result_type, sampled_image)

    def image_query_format(self, result_type: Id, image: Id) -> Id:
        return self.instruction(101, result_type, image)

    def image_query_order(self, result_type: Id, image: Id) -> Id:
        return self.instruction(102, result_type, image)

    def image_query_size_lod(self, result_type: Id, image: Id, level_of_detail: Id) -> Id:
        return self.instruction(103, result_type, image, level_of_detail)

    def image_query_size(self, result_type: Id, image: Id) -> Id:
        return self.instruction(104, result_type, image)

    def image_query_lod(self, result_type: Id, sampled_image: Id, coordinate: Id) -> Id:
        return self.instruction(105, result_type, sampled_image, coordinate)

    def image_query_levels(self, result_type: Id, image: Id) -> Id:
        return self.instruction(106, result_type, image)

    def image_query_samples(self, result_type: Id, image: Id) -> Id:
        return self.instruction(107, result_type, image)

    def convert_f_to_u(self, result_type: Id, float_value: Id) -> Id:
        return self.instruction(109, result_type, float_value)

    def convert_f_to_s(self, result_type: Id, float_value: Id) -> Id:
        return self.instruction(110, result_type, float_value)

    def convert_s_to_f(self, result_type: Id, signed_value: Id) -> Id:
        return self.instruction(111, result_type, signed_value)

    def convert_u_to_f(self, result_type: Id, unsigned_value: Id) -> Id:
        return self.instruction(112, result_type, unsigned_value)

    def u_convert(self, result_type: Id, unsigned_value: Id) -> Id:
        return self.instruction(113, result_type, unsigned_value)

    def s_convert(self, result_type: Id, signed_value: Id) -> Id:
        return self.instruction(114, result_type, signed_value)

    def f_convert(self, result_type: Id, float_value: Id) -> Id:
        return self.instruction(115, result_type, float_value)

    def quantize_to_f16(self, result_type: Id, value: Id) -> Id:
        return self.instruction(116, result_type, value)

    def convert_ptr_to_u(self, result_type: Id, pointer: Id) -> Id:
        return self.instruction(117, result_type, pointer)

    def sat_convert_s_to_u(self, result_type: Id, signed_value: Id) -> Id:
        return self.instruction(118, result_type, signed_value)

    def sat_convert_u_to_s(self, result_type: Id, unsigned_value: Id) -> Id:
        return self.instruction(119, result_type, unsigned_value)

    def convert_u_to_ptr(self, result_type: Id, integer_value: Id) -> Id:
        return self.instruction(120, result_type, integer_value)

    def ptr_cast_to_generic(self, result_type: Id, pointer: Id) -> Id:
        return self.instruction(121, result_type, pointer)

    def generic_cast_to_ptr(self, result_type: Id, pointer: Id) -> Id:
        return self.instruction(122, result_type, pointer)

    def generic_cast_to_ptr_explicit(self, result_type: Id, pointer: Id, storage: int) -> Id:
        return self.instruction(123, result_type, pointer, storage)

    def bitcast(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(124, result_type, operand)

    def s_negate(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(126, result_type, operand)

    def f_negate(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(127, result_type, operand)

    def i_add(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(128, result_type, operand_1, operand_2)

    def f_add(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(129, result_type, operand_1, operand_2)

    def i_sub(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(130, result_type, operand_1, operand_2)

    def f_sub(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(131, result_type, operand_1, operand_2)

    def i_mul(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(132, result_type, operand_1, operand_2)

    def f_mul(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(133, result_type, operand_1, operand_2)

    def u_div(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(134, result_type, operand_1, operand_2)

    def s_div(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(135, result_type, operand_1, operand_2)

    def f_div(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(136, result_type, operand_1, operand_2)

    def u_mod(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(137, result_type, operand_1, operand_2)

    def s_rem(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(138, result_type, operand_1, operand_2)

    def s_mod(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(139, result_type, operand_1, operand_2)

    def f_rem(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(140, result_type, operand_1, operand_2)

    def f_mod(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(141, result_type, operand_1, operand_2)

    def vector_times_scalar(self, result_type: Id, vector: Id, scalar: Id) -> Id:
        return self.instruction(142, result_type, vector, scalar)

    def matrix_times_scalar(self, result_type: Id, matrix: Id, scalar: Id) -> Id:
        return self.instruction(143, result_type, matrix, scalar)

    def vector_times_matrix(self, result_type: Id, vector: Id, matrix: Id) -> Id:
        return self.instruction(144, result_type, vector, matrix)

    def matrix_times_vector(self, result_type: Id, matrix: Id, vector: Id) -> Id:
        return self.instruction(145, result_type, matrix, vector)

    def matrix_times_matrix(self, result_type: Id, left_matrix: Id, right_matrix: Id) -> Id:
        return self.instruction(146, result_type, left_matrix, right_matrix)

    def outer_product(self, result_type: Id, vector_1: Id, vector_2: Id) -> Id:
        return self.instruction(147, result_type, vector_1, vector_2)

    def dot(self, result_type: Id, vector_1: Id, vector_2: Id) -> Id:
        return self.instruction(148, result_type, vector_1, vector_2)

    def i_add_carry(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(149, result_type, operand_1, operand_2)

    def i_sub_borrow(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(150, result_type, operand_1, operand_2)

    def u_mul_extended(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(151, result_type, operand_1, operand_2)

    def s_mul_extended(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(152, result_type, operand_1, operand_2)

    def any(self, result_type: Id, vector: Id) -> Id:
        return self.instruction(154, result_type, vector)

    def all(self, result_type: Id, vector: Id) -> Id:
        return self.instruction(155, result_type, vector)

    def is_nan(self, result_type: Id, x: Id) -> Id:
        return self.instruction(156, result_type, x)

    def is_inf(self, result_type: Id, x: Id) -> Id:
        return self.instruction(157, result_type, x)

    def is_finite(self, result_type: Id, x: Id) -> Id:
        return self.instruction(158, result_type, x)

    def is_normal(self, result_type: Id, x: Id) -> Id:
        return self.instruction(159, result_type, x)

    def sign_bit_set(self, result_type: Id, x: Id) -> Id:
        return self.instruction(160, result_type, x)

    def less_or_greater(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.instruction(161, result_type, x, y)

    def ordered(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.instruction(162, result_type, x, y)

    def unordered(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.instruction(163, result_type, x, y)

    def logical_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(164, result_type, operand_1, operand_2)

    def logical_not_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(165, result_type, operand_1, operand_2)

    def logical_or(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(166, result_type, operand_1, operand_2)

    def logical_and(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(167, result_type, operand_1, operand_2)

    def logical_not(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(168, result_type, operand)

    def select(self, result_type: Id, condition: Id, object_1: Id, object_2: Id) -> Id:
        return self.instruction(169, result_type, condition, object_1, object_2)

    def i_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(170, result_type, operand_1, operand_2)

    def i_not_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(171, result_type, operand_1, operand_2)

    def u_greater_than(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(172, result_type, operand_1, operand_2)

    def s_greater_than(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(173, result_type, operand_1, operand_2)

    def u_greater_than_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(174, result_type, operand_1, operand_2)

    def s_greater_than_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(175, result_type, operand_1, operand_2)

    def u_less_than(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(176, result_type, operand_1, operand_2)

    def s_less_than(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(177, result_type, operand_1, operand_2)

    def u_less_than_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(178, result_type, operand_1, operand_2)

    def s_less_than_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(179, result_type, operand_1, operand_2)

    def f_ord_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(180, result_type, operand_1, operand_2)

    def f_unord_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(181, result_type, operand_1, operand_2)

    def f_ord_not_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(182, result_type, operand_1, operand_2)

    def f_unord_not_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(183, result_type, operand_1, operand_2)

    def f_ord_less_than(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(184, result_type, operand_1, operand_2)

    def f_unord_less_than(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(185, result_type, operand_1, operand_2)

    def f_ord_greater_than(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(186, result_type, operand_1, operand_2)

    def f_unord_greater_than(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(187, result_type, operand_1, operand_2)

    def f_ord_less_than_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(188, result_type, operand_1, operand_2)

    def f_unord_less_than_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(189, result_type, operand_1, operand_2)

    def f_ord_greater_than_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(190, result_type, operand_1, operand_2)

    def f_unord_greater_than_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(191, result_type, operand_1, operand_2)

    def shift_right_logical(self, result_type: Id, base: Id, shift: Id) -> Id:
        return self.instruction(194, result_type, base, shift)

    def shift_right_arithmetic(self, result_type: Id, base: Id, shift: Id) -> Id:
        return self.instruction(195, result_type, base, shift)

    def shift_left_logical(self, result_type: Id, base: Id, shift: Id) -> Id:
        return self.instruction(196, result_type, base, shift)

    def bitwise_or(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(197, result_type, operand_1, operand_2)

    def bitwise_xor(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(198, result_type, operand_1, operand_2)

    def bitwise_and(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(199, result_type, operand_1, operand_2)

    def not_(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(200, result_type, operand)

    def bit_field_insert(self, result_type: Id, base: Id, insert: Id, offset: Id, count: Id) -> Id:
        return self.instruction(201, result_type, base, insert, offset, count)

    def bit_field_s_extract(self, result_type: Id, base: Id, offset: Id, count: Id) -> Id:
        return self.instruction(202, result_type, base, offset, count)

    def bit_field_u_extract(self, result_type: Id, base: Id, offset: Id, count: Id) -> Id:
        return self.instruction(203, result_type, base, offset, count)

    def bit_reverse(self, result_type: Id, base: Id) -> Id:
        return self.instruction(204, result_type, base)

    def bit_count(self, result_type: Id, base: Id) -> Id:
        return self.instruction(205, result_type, base)

    def d_pdx(self, result_type: Id, p: Id) -> Id:
        return self.instruction(207, result_type, p)

    def d_pdy(self, result_type: Id, p: Id) -> Id:
        return self.instruction(208, result_type, p)

    def fwidth(self, result_type: Id, p: Id) -> Id:
        return self.instruction(209, result_type, p)

    def d_pdx_fine(self, result_type: Id, p: Id) -> Id:
        return self.instruction(210, result_type, p)

    def d_pdy_fine(self, result_type: Id, p: Id) -> Id:
        return self.instruction(211, result_type, p)

    def fwidth_fine(self, result_type: Id, p: Id) -> Id:
        return self.instruction(212, result_type, p)

    def d_pdx_coarse(self, result_type: Id, p: Id) -> Id:
        return self.instruction(213, result_type, p)

    def d_pdy_coarse(self, result_type: Id, p: Id) -> Id:
        return self.instruction(214, result_type, p)

    def fwidth_coarse(self, result_type: Id, p: Id) -> Id:
        return self.instruction(215, result_type, p)

    def emit_vertex(self) -> None:
        self.instruction(218)

    def end_primitive(self) -> None:
        self.instruction(219)

    def emit_stream_vertex(self, stream: Id) -> None:
        self.instruction(220, stream)

    def end_stream_primitive(self, stream: Id) -> None:
        self.instruction(221, stream)

    def control_barrier(self, execution: Id | int, memory: Id | int, semantics: Id | int) -> None:
        self.instruction(224, execution, memory, semantics)

    def memory_barrier(self, memory: Id | int, semantics: Id | int) -> None:
        self.instruction(225, memory, semantics)

    def atomic_load(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int) -> Id:
        return self.instruction(227, result_type, pointer, memory, semantics)

    def atomic_store(self, pointer: Id, memory: Id | int, semantics: Id | int, value: Id) -> None:
        self.instruction(228, pointer, memory, semantics, value)

    def atomic_exchange(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int, value: Id) -> Id:
        return self.instruction(229, result_type, pointer, memory, semantics, value)

    def atomic_compare_exchange(self, result_type: Id, pointer: Id, memory: Id | int, equal: Id | int, unequal: Id | int, value: Id, comparator: Id) -> Id:
        return self.instruction(230, result_type, pointer, memory, equal, unequal, value, comparator)

    def atomic_compare_exchange_weak(self, result_type: Id, pointer: Id, memory: Id | int, equal: Id | int, unequal: Id | int, value: Id, comparator: Id) -> Id:
        return self.instruction(231, result_type, pointer, memory, equal, unequal, value, comparator)

    def atomic_i_increment(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int) -> Id:
        return self.instruction(232, result_type, pointer, memory, semantics)

    def atomic_i_decrement(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int) -> Id:
        return self.instruction(233, result_type, pointer, memory, semantics)

    def atomic_i_add(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int, value: Id) -> Id:
        return self.instruction(234, result_type, pointer, memory, semantics, value)

    def atomic_i_sub(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int, value: Id) -> Id:
        return self.instruction(235, result_type, pointer, memory, semantics, value)

    def atomic_s_min(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int, value: Id) -> Id:
        return self.instruction(236, result_type, pointer, memory, semantics, value)

    def atomic_u_min(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int, value: Id) -> Id:
        return self.instruction(237, result_type, pointer, memory, semantics, value)

    def atomic_s_max(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int, value: Id) -> Id:
        return self.instruction(238, result_type, pointer, memory, semantics, value)

    def atomic_u_max(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int, value: Id) -> Id:
        return self.instruction(239, result_type, pointer, memory, semantics, value)

    def atomic_and(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int, value: Id) -> Id:
        return self.instruction(240, result_type, pointer, memory, semantics, value)

    def atomic_or(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int, value: Id) -> Id:
        return self.instruction(241, result_type, pointer, memory, semantics, value)

    def atomic_xor(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int, value: Id) -> Id:
        return self.instruction(242, result_type, pointer, memory, semantics, value)

    def loop_merge(self, merge_block: Id, continue_target: Id, loop_control: int, *rest: int | float | str) -> None:
        self.instruction(246, merge_block, continue_target, loop_control, *rest)

    def selection_merge(self, merge_block: Id, selection_control: int) -> None:
        self.instruction(247, merge_block, selection_control)

    def branch(self, target_label: Id) -> None:
        self.instruction(249, target_label)

    def branch_conditional(self, condition: Id, true_label: Id, false_label: Id, *branch_weights: int) -> None:
        self.instruction(250, condition, true_label, false_label, *branch_weights)

    def switch(self, selector: Id, default: Id, *target: tuple[int, Id]) -> None:
        self.instruction(251, selector, default, *target)

    def kill(self) -> None:
        self.instruction(252)

    def return_(self) -> None:
        self.instruction(253)

    def return_value(self, value: Id) -> None:
        self.instruction(254, value)

    def unreachable(self) -> None:
        self.instruction(255)

    def lifetime_start(self, pointer: Id, size: int) -> None:
        self.instruction(256, pointer, size)

    def lifetime_stop(self, pointer: Id, size: int) -> None:
        self.instruction(257, pointer, size)

    def group_async_copy(self, result_type: Id, execution: Id | int, destination: Id, source: Id, num_elements: Id, stride: Id, event: Id) -> Id:
        return self.instruction(259, result_type, execution, destination, source, num_elements, stride, event)

    def group_wait_events(self, execution: Id | int, num_events: Id, events_list: Id) -> None:
        self.instruction(260, execution, num_events, events_list)

    def group_all(self, result_type: Id, execution: Id | int, predicate: Id) -> Id:
        return self.instruction(261, result_type, execution, predicate)

    def group_any(self, result_type: Id, execution: Id | int, predicate: Id) -> Id:
        return self.instruction(262, result_type, execution, predicate)

    def group_broadcast(self, result_type: Id, execution: Id | int, value: Id, local_id: Id) -> Id:
        return self.instruction(263, result_type, execution, value, local_id)

    def group_i_add(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(264, result_type, execution, operation, x)

    def group_f_add(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(265, result_type, execution, operation, x)

    def group_f_min(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(266, result_type, execution, operation, x)

    def group_u_min(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(267, result_type, execution, operation, x)

    def group_s_min(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(268, result_type, execution, operation, x)

    def group_f_max(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(269, result_type, execution, operation, x)

    def group_u_max(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(270, result_type, execution, operation, x)

    def group_s_max(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(271, result_type, execution, operation, x)

    def read_pipe(self, result_type: Id, pipe: Id, pointer: Id, packet_size: Id, packet_alignment: Id) -> Id:
        return self.instruction(274, result_type, pipe, pointer, packet_size, packet_alignment)

    def write_pipe(self, result_type: Id, pipe: Id, pointer: Id, packet_size: Id, packet_alignment: Id) -> Id:
        return self.instruction(275, result_type, pipe, pointer, packet_size, packet_alignment)

    def reserved_read_pipe(self, result_type: Id, pipe: Id, reserve_id: Id, index: Id, pointer: Id, packet_size: Id, packet_alignment: Id) -> Id:
        return self.instruction(276, result_type, pipe, reserve_id, index, pointer, packet_size, packet_alignment)

    def reserved_write_pipe(self, result_type: Id, pipe: Id, reserve_id: Id, index: Id, pointer: Id, packet_size: Id, packet_alignment: Id) -> Id:
        return self.instruction(277, result_type, pipe, reserve_id, index, pointer, packet_size, packet_alignment)

    def reserve_read_pipe_packets(self, result_type: Id, pipe: Id, num_packets: Id, packet_size: Id, packet_alignment: Id) -> Id:
        return self.instruction(278, result_type, pipe, num_packets, packet_size, packet_alignment)

    def reserve_write_pipe_packets(self, result_type: Id, pipe: Id, num_packets: Id, packet_size: Id, packet_alignment: Id) -> Id:
        return self.instruction(279, result_type, pipe, num_packets, packet_size, packet_alignment)

    def commit_read_pipe(self, pipe: Id, reserve_id: Id, packet_size: Id, packet_alignment: Id) -> None:
        self.instruction(280, pipe, reserve_id, packet_size, packet_alignment)

    def commit_write_pipe(self, pipe: Id, reserve_id: Id, packet_size: Id, packet_alignment: Id) -> None:
        self.instruction(281, pipe, reserve_id, packet_size, packet_alignment)

    def is_valid_reserve_id(self, result_type: Id, reserve_id: Id) -> Id:
        return self.instruction(282, result_type, reserve_id)

    def get_num_pipe_packets(self, result_type: Id, pipe: Id, packet_size: Id, packet_alignment: Id) -> Id:
        return self.instruction(283, result_type, pipe, packet_size, packet_alignment)

    def get_max_pipe_packets(self, result_type: Id, pipe: Id, packet_size: Id, packet_alignment: Id) -> Id:
        return self.instruction(284, result_type, pipe, packet_size, packet_alignment)

    def group_reserve_read_pipe_packets(self, result_type: Id, execution: Id | int, pipe: Id, num_packets: Id, packet_size: Id, packet_alignment: Id) -> Id:
        return self.instruction(285, result_type, execution, pipe, num_packets, packet_size, packet_alignment)

    def group_reserve_write_pipe_packets(self, result_type: Id, execution: Id | int, pipe: Id, num_packets: Id, packet_size: Id, packet_alignment: Id) -> Id:
        return self.instruction(286, result_type, execution, pipe, num_packets, packet_size, packet_alignment)

    def group_commit_read_pipe(self, execution: Id | int, pipe: Id, reserve_id: Id, packet_size: Id, packet_alignment: Id) -> None:
        self.instruction(287, execution, pipe, reserve_id, packet_size, packet_alignment)

    def group_commit_write_pipe(self, execution: Id | int, pipe: Id, reserve_id: Id, packet_size: Id, packet_alignment: Id) -> None:
        self.instruction(288, execution, pipe, reserve_id, packet_size, packet_alignment)

    def enqueue_marker(self, result_type: Id, queue: Id, num_events: Id, wait_events: Id, ret_event: Id) -> Id:
        return self.instruction(291, result_type, queue, num_events, wait_events, ret_event)

    def enqueue_kernel(self, result_type: Id, queue: Id, flags: Id, nd_range: Id, num_events: Id, wait_events: Id, ret_event: Id, invoke: Id, param: Id, param_size: Id, param_align: Id, *local_size: Id) -> Id:
        return self.instruction(292, result_type, queue, flags, nd_range, num_events, wait_events, ret_event, invoke, param, param_size, param_align, *local_size)

    def get_kernel_n_drange_sub_group_count(self, result_type: Id, nd_range: Id, invoke: Id, param: Id, param_size: Id, param_align: Id) -> Id:
        return self.instruction(293, result_type, nd_range, invoke, param, param_size, param_align)

    def get_kernel_n_drange_max_sub_group_size(self, result_type: Id, nd_range: Id, invoke: Id, param: Id, param_size: Id, param_align: Id) -> Id:
        return self.instruction(294, result_type, nd_range, invoke, param, param_size, param_align)

    def get_kernel_work_group_size(self, result_type: Id, invoke: Id, param: Id, param_size: Id, param_align: Id) -> Id:
        return self.instruction(295, result_type, invoke, param, param_size, param_align)

    def get_kernel_preferred_work_group_size_multiple(self, result_type: Id, invoke: Id, param: Id, param_size: Id, param_align: Id) -> Id:
        return self.instruction(296, result_type, invoke, param, param_size, param_align)

    def retain_event(self, event: Id) -> None:
        self.instruction(297, event)

    def release_event(self, event: Id) -> None:
        self.instruction(298, event)

    def create_user_event(self, result_type: Id) -> Id:
        return self.instruction(299, result_type)

    def is_valid_event(self, result_type: Id, event: Id) -> Id:
        return self.instruction(300, result_type, event)

    def set_user_event_status(self, event: Id, status: Id) -> None:
        self.instruction(301, event, status)

    def capture_event_profiling_info(self, event: Id, profiling_info: Id, value: Id) -> None:
        self.instruction(302, event, profiling_info, value)

    def get_default_queue(self, result_type: Id) -> Id:
        return self.instruction(303, result_type)

    def build_nd_range(self, result_type: Id, global_work_size: Id, local_work_size: Id, global_work_offset: Id) -> Id:
        return self.instruction(304, result_type, global_work_size, local_work_size, global_work_offset)

    def image_sparse_sample_implicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(305, result_type, sampled_image, coordinate, image_operands, *rest)

    def image_sparse_sample_explicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, image_operands: int, *rest: int | float | str) -> Id:
        return self.instruction(306, result_type, sampled_image, coordinate, image_operands, *rest)

    def image_sparse_sample_dref_implicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, d_ref: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(307, result_type, sampled_image, coordinate, d_ref, image_operands, *rest)

    def image_sparse_sample_dref_explicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, d_ref: Id, image_operands: int, *rest: int | float | str) -> Id:
        return self.instruction(308, result_type, sampled_image, coordinate, d_ref, image_operands, *rest)

    def image_sparse_sample_proj_implicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(309, result_type, sampled_image, coordinate, image_operands, *rest)

    def image_sparse_sample_proj_explicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, image_operands: int, *rest: int | float | str) -> Id:
        return self.instruction(310, result_type, sampled_image, coordinate, image_operands, *rest)

    def image_sparse_sample_proj_dref_implicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, d_ref: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(311, result_type, sampled_image, coordinate, d_ref, image_operands, *rest)

    def image_sparse_sample_proj_dref_explicit_lod(self, result_type: Id, sampled_image: Id, coordinate: Id, d_ref: Id, image_operands: int, *rest: int | float | str) -> Id:
        return self.instruction(312, result_type, sampled_image, coordinate, d_ref, image_operands, *rest)

    def image_sparse_fetch(self, result_type: Id, image: Id, coordinate: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(313, result_type, image, coordinate, image_operands, *rest)

    def image_sparse_gather(self, result_type: Id, sampled_image: Id, coordinate: Id, component: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(314, result_type, sampled_image, coordinate, component, image_operands, *rest)

    def image_sparse_dref_gather(self, result_type: Id, sampled_image: Id, coordinate: Id, d_ref: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(315, result_type, sampled_image, coordinate, d_ref, image_operands, *rest)

    def image_sparse_texels_resident(self, result_type: Id, resident_code: Id) -> Id:
        return self.instruction(316, result_type, resident_code)

    def no_line(self) -> None:
        self.instruction(317)

    def atomic_flag_test_and_set(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int) -> Id:
        return self.instruction(318, result_type, pointer, memory, semantics)

    def atomic_flag_clear(self, pointer: Id, memory: Id | int, semantics: Id | int) -> None:
        self.instruction(319, pointer, memory, semantics)

    def image_sparse_read(self, result_type: Id, image: Id, coordinate: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(320, result_type, image, coordinate, image_operands, *rest)

    def size_of(self, result_type: Id, pointer: Id) -> Id:
        return self.instruction(321, result_type, pointer)

    def type_pipe_storage(self) -> Id:
        return self.instruction(322)

    def constant_pipe_storage(self, result_type: Id, packet_size: int, packet_alignment: int, capacity: int) -> Id:
        return self.instruction(323, result_type, packet_size, packet_alignment, capacity)

    def create_pipe_from_pipe_storage(self, result_type: Id, pipe_storage: Id) -> Id:
        return self.instruction(324, result_type, pipe_storage)

    def get_kernel_local_size_for_subgroup_count(self, result_type: Id, subgroup_count: Id, invoke: Id, param: Id, param_size: Id, param_align: Id) -> Id:
        return self.instruction(325, result_type, subgroup_count, invoke, param, param_size, param_align)

    def get_kernel_max_num_subgroups(self, result_type: Id, invoke: Id, param: Id, param_size: Id, param_align: Id) -> Id:
        return self.instruction(326, result_type, invoke, param, param_size, param_align)

    def type_named_barrier(self) -> Id:
        return self.instruction(327)

    def named_barrier_initialize(self, result_type: Id, subgroup_count: Id) -> Id:
        return self.instruction(328, result_type, subgroup_count)

    def memory_named_barrier(self, named_barrier: Id, memory: Id | int, semantics: Id | int) -> None:
        self.instruction(329, named_barrier, memory, semantics)

    def module_processed(self, process: str) -> None:
        self.instruction(330, process)

    def execution_mode_id(self, entry_point: Id, mode: int, *rest: int | float | str) -> None:
        self.instruction(331, entry_point, mode, *rest)

    def decorate_id(self, target: Id, decoration: int, *rest: int | float | str) -> None:
        self.instruction(332, target, decoration, *rest)

    def group_non_uniform_elect(self, result_type: Id, execution: Id | int) -> Id:
        return self.instruction(333, result_type, execution)

    def group_non_uniform_all(self, result_type: Id, execution: Id | int, predicate: Id) -> Id:
        return self.instruction(334, result_type, execution, predicate)

    def group_non_uniform_any(self, result_type: Id, execution: Id | int, predicate: Id) -> Id:
        return self.instruction(335, result_type, execution, predicate)

    def group_non_uniform_all_equal(self, result_type: Id, execution: Id | int, value: Id) -> Id:
        return self.instruction(336, result_type, execution, value)

    def group_non_uniform_broadcast(self, result_type: Id, execution: Id | int, value: Id, invocation_id: Id) -> Id:
        return self.instruction(337, result_type, execution, value, invocation_id)

    def group_non_uniform_broadcast_first(self, result_type: Id, execution: Id | int, value: Id) -> Id:
        return self.instruction(338, result_type, execution, value)

    def group_non_uniform_ballot(self, result_type: Id, execution: Id | int, predicate: Id) -> Id:
        return self.instruction(339, result_type, execution, predicate)

    def group_non_uniform_inverse_ballot(self, result_type: Id, execution: Id | int, value: Id) -> Id:
        return self.instruction(340, result_type, execution, value)

    def group_non_uniform_ballot_bit_extract(self, result_type: Id, execution: Id | int, value: Id, index: Id) -> Id:
        return self.instruction(341, result_type, execution, value, index)

    def group_non_uniform_ballot_bit_count(self, result_type: Id, execution: Id | int, operation: int, value: Id) -> Id:
        return self.instruction(342, result_type, execution, operation, value)

    def group_non_uniform_ballot_find_lsb(self, result_type: Id, execution: Id | int, value: Id) -> Id:
        return self.instruction(343, result_type, execution, value)

    def group_non_uniform_ballot_find_msb(self, result_type: Id, execution: Id | int, value: Id) -> Id:
        return self.instruction(344, result_type, execution, value)

    def group_non_uniform_shuffle(self, result_type: Id, execution: Id | int, value: Id, invocation_id: Id) -> Id:
        return self.instruction(345, result_type, execution, value, invocation_id)

    def group_non_uniform_shuffle_xor(self, result_type: Id, execution: Id | int, value: Id, mask: Id) -> Id:
        return self.instruction(346, result_type, execution, value, mask)

    def group_non_uniform_shuffle_up(self, result_type: Id, execution: Id | int, value: Id, delta: Id) -> Id:
        return self.instruction(347, result_type, execution, value, delta)

    def group_non_uniform_shuffle_down(self, result_type: Id, execution: Id | int, value: Id, delta: Id) -> Id:
        return self.instruction(348, result_type, execution, value, delta)

    def group_non_uniform_i_add(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(349, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_f_add(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(350, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_i_mul(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(351, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_f_mul(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(352, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_s_min(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(353, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_u_min(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(354, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_f_min(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(355, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_s_max(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(356, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_u_max(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(357, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_f_max(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(358, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_bitwise_and(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(359, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_bitwise_or(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(360, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_bitwise_xor(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(361, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_logical_and(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(362, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_logical_or(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(363, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_logical_xor(self, result_type: Id, execution: Id | int, operation: int, value: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(364, result_type, execution, operation, value, cluster_size)

    def group_non_uniform_quad_broadcast(self, result_type: Id, execution: Id | int, value: Id, index: Id) -> Id:
        return self.instruction(365, result_type, execution, value, index)

    def group_non_uniform_quad_swap(self, result_type: Id, execution: Id | int, value: Id, direction: Id) -> Id:
        return self.instruction(366, result_type, execution, value, direction)

    def copy_logical(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(400, result_type, operand)

    def ptr_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(401, result_type, operand_1, operand_2)

    def ptr_not_equal(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(402, result_type, operand_1, operand_2)

    def ptr_diff(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(403, result_type, operand_1, operand_2)

    def color_attachment_read_ext(self, result_type: Id, attachment: Id, sample: Id | None = None) -> Id:
        return self.instruction(4160, result_type, attachment, sample)

    def depth_attachment_read_ext(self, result_type: Id, sample: Id | None = None) -> Id:
        return self.instruction(4161, result_type, sample)

    def stencil_attachment_read_ext(self, result_type: Id, sample: Id | None = None) -> Id:
        return self.instruction(4162, result_type, sample)

    def type_tensor_arm(self, element_type: Id, rank: Id | None = None, shape: Id | None = None) -> Id:
        return self.instruction(4163, element_type, rank, shape)

    def tensor_read_arm(self, result_type: Id, tensor: Id, coordinates: Id, tensor_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(4164, result_type, tensor, coordinates, tensor_operands, *rest)

    def tensor_write_arm(self, tensor: Id, coordinates: Id, object: Id, tensor_operands: int | None = None, *rest: int | float | str) -> None:
        self.instruction(4165, tensor, coordinates, object, tensor_operands, *rest)

    def tensor_query_size_arm(self, result_type: Id, tensor: Id, dimension: Id) -> Id:
        return self.instruction(4166, result_type, tensor, dimension)

    def graph_constant_arm(self, result_type: Id, graph_constant_id: int) -> Id:
        return self.instruction(4181, result_type, graph_constant_id)

    def graph_entry_point_arm(self, graph: Id, name: str, *interface: Id) -> None:
        self.instruction(4182, graph, name, *interface)

    def graph_arm(self, result_type: Id) -> Id:
        return self.instruction(4183, result_type)

    def graph_input_arm(self, result_type: Id, input_index: Id, *element_index: Id) -> Id:
        return self.instruction(4184, result_type, input_index, *element_index)

    def graph_set_output_arm(self, value: Id, output_index: Id, *element_index: Id) -> None:
        self.instruction(4185, value, output_index, *element_index)

    def graph_end_arm(self) -> None:
        self.instruction(4186)

    def type_graph_arm(self, num_inputs: int, *in_out_types: Id) -> Id:
        return self.instruction(4190, num_inputs, *in_out_types)

    def terminate_invocation(self) -> None:
        self.instruction(4416)

    def type_untyped_pointer_khr(self, storage_class: int) -> Id:
        return self.instruction(4417, storage_class)

    def untyped_variable_khr(self, result_type: Id, storage_class: int, data_type: Id | None = None, initializer: Id | None = None) -> Id:
        return self.instruction(4418, result_type, storage_class, data_type, initializer)

    def untyped_access_chain_khr(self, result_type: Id, base_type: Id, base: Id, *indexes: Id) -> Id:
        return self.instruction(4419, result_type, base_type, base, *indexes)

    def untyped_in_bounds_access_chain_khr(self, result_type: Id, base_type: Id, base: Id, *indexes: Id) -> Id:
        return self.instruction(4420, result_type, base_type, base, *indexes)

    def subgroup_ballot_khr(self, result_type: Id, predicate: Id) -> Id:
        return self.instruction(4421, result_type, predicate)

    def subgroup_first_invocation_khr(self, result_type: Id, value: Id) -> Id:
        return self.instruction(4422, result_type, value)

    def untyped_ptr_access_chain_khr(self, result_type: Id, base_type: Id, base: Id, element: Id, *indexes: Id) -> Id:
        return self.instruction(4423, result_type, base_type, base, element, *indexes)

    def untyped_in_bounds_ptr_access_chain_khr(self, result_type: Id, base_type: Id, base: Id, element: Id, *indexes: Id) -> Id:
        return self.instruction(4424, result_type, base_type, base, element, *indexes)

    def untyped_array_length_khr(self, result_type: Id, structure: Id, pointer: Id, array_member: int) -> Id:
        return self.instruction(4425, result_type, structure, pointer, array_member)

    def untyped_prefetch_khr(self, pointer_type: Id, num_bytes: Id, rw: Id | None = None, locality: Id | None = None, cache_type: Id | None = None) -> None:
        self.instruction(4426, pointer_type, num_bytes, rw, locality, cache_type)

    def fma_khr(self, result_type: Id, operand_1: Id, operand_2: Id, operand_3: Id) -> Id:
        return self.instruction(4427, result_type, operand_1, operand_2, operand_3)

    def subgroup_all_khr(self, result_type: Id, predicate: Id) -> Id:
        return self.instruction(4428, result_type, predicate)

    def subgroup_any_khr(self, result_type: Id, predicate: Id) -> Id:
        return self.instruction(4429, result_type, predicate)

    def subgroup_all_equal_khr(self, result_type: Id, predicate: Id) -> Id:
        return self.instruction(4430, result_type, predicate)

    def group_non_uniform_rotate_khr(self, result_type: Id, execution: Id | int, value: Id, delta: Id, cluster_size: Id | None = None) -> Id:
        return self.instruction(4431, result_type, execution, value, delta, cluster_size)

    def subgroup_read_invocation_khr(self, result_type: Id, value: Id, index: Id) -> Id:
        return self.instruction(4432, result_type, value, index)

    def ext_inst_with_forward_refs_khr(self, result_type: Id, set: Id, instruction: int, *rest: int | float | str) -> Id:
        return self.instruction(4433, result_type, set, instruction, *rest)

    def untyped_group_async_copy_khr(self, result_type: Id, execution: Id, destination: Id, source: Id, element_num_bytes: Id, num_elements: Id, stride: Id, event: Id, destination_memory_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(4434, result_type, execution, destination, source, element_num_bytes, num_elements, stride, event, destination_memory_operands, *rest)

    def trace_ray_khr(self, accel: Id, ray_flags: Id, cull_mask: Id, sbt_offset: Id, sbt_stride: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id, payload: Id) -> None:
        self.instruction(4445, accel, ray_flags, cull_mask, sbt_offset, sbt_stride, miss_index, ray_origin, ray_tmin, ray_direction, ray_tmax, payload)

    def execute_callable_khr(self, sbt_index: Id, callable_data: Id) -> None:
        self.instruction(4446, sbt_index, callable_data)

    def convert_u_to_acceleration_structure_khr(self, result_type: Id, accel: Id) -> Id:
        return self.instruction(4447, result_type, accel)

    def ignore_intersection_khr(self) -> None:
        self.instruction(4448)

    def terminate_ray_khr(self) -> None:
        self.instruction(4449)

    def s_dot(self, result_type: Id, vector_1: Id, vector_2: Id, packed_vector_format: int | None = None) -> Id:
        return self.instruction(4450, result_type, vector_1, vector_2, packed_vector_format)

    def u_dot(self, result_type: Id, vector_1: Id, vector_2: Id, packed_vector_format: int | None = None) -> Id:
        return self.instruction(4451, result_type, vector_1, vector_2, packed_vector_format)

    def su_dot(self, result_type: Id, vector_1: Id, vector_2: Id, packed_vector_format: int | None = None) -> Id:
        return self.instruction(4452, result_type, vector_1, vector_2, packed_vector_format)

    def s_dot_acc_sat(self, result_type: Id, vector_1: Id, vector_2: Id, accumulator: Id, packed_vector_format: int | None = None) -> Id:
        return self.instruction(4453, result_type, vector_1, vector_2, accumulator, packed_vector_format)

    def u_dot_acc_sat(self, result_type: Id, vector_1: Id, vector_2: Id, accumulator: Id, packed_vector_format: int | None = None) -> Id:
        return self.instruction(4454, result_type, vector_1, vector_2, accumulator, packed_vector_format)

    def su_dot_acc_sat(self, result_type: Id, vector_1: Id, vector_2: Id, accumulator: Id, packed_vector_format: int | None = None) -> Id:
        return self.instruction(4455, result_type, vector_1, vector_2, accumulator, packed_vector_format)

    def type_cooperative_matrix_khr(self, component_type: Id, scope: Id | int, rows: Id, columns: Id, use: Id) -> Id:
        return self.instruction(4456, component_type, scope, rows, columns, use)

    def cooperative_matrix_load_khr(self, result_type: Id, pointer: Id, memory_layout: Id, stride: Id | None = None, memory_operand: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(4457, result_type, pointer, memory_layout, stride, memory_operand, *rest)

    def cooperative_matrix_store_khr(self, pointer: Id, object: Id, memory_layout: Id, stride: Id | None = None, memory_operand: int | None = None, *rest: int | float | str) -> None:
        self.instruction(4458, pointer, object, memory_layout, stride, memory_operand, *rest)

    def cooperative_matrix_mul_add_khr(self, result_type: Id, a: Id, b: Id, c: Id, cooperative_matrix_operands: int | None = None) -> Id:
        return self.instruction(4459, result_type, a, b, c, cooperative_matrix_operands)

    def cooperative_matrix_length_khr(self, result_type: Id, type: Id) -> Id:
        return self.instruction(4460, result_type, type)

    def constant_composite_replicate_ext(self, result_type: Id, value: Id) -> Id:
        return self.instruction(4461, result_type, value)

    def spec_constant_composite_replicate_ext(self, result_type: Id, value: Id) -> Id:
        return self.instruction(4462, result_type, value)

    def composite_construct_replicate_ext(self, result_type: Id, value: Id) -> Id:
        return self.instruction(4463, result_type, value)

    def type_ray_query_khr(self) -> Id:
        return self.instruction(4472)

    def ray_query_initialize_khr(self, ray_query: Id, accel: Id, ray_flags: Id, cull_mask: Id, ray_origin: Id, ray_t_min: Id, ray_direction: Id, ray_t_max: Id) -> None:
        self.instruction(4473, ray_query, accel, ray_flags, cull_mask, ray_origin, ray_t_min, ray_direction, ray_t_max)

    def ray_query_terminate_khr(self, ray_query: Id) -> None:
        self.instruction(4474, ray_query)

    def ray_query_generate_intersection_khr(self, ray_query: Id, hit_t: Id) -> None:
        self.instruction(4475, ray_query, hit_t)

    def ray_query_confirm_intersection_khr(self, ray_query: Id) -> None:
        self.instruction(4476, ray_query)

    def ray_query_proceed_khr(self, result_type: Id, ray_query: Id) -> Id:
        return self.instruction(4477, result_type, ray_query)

    def ray_query_get_intersection_type_khr(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(4479, result_type, ray_query, intersection)

    def image_sample_weighted_qcom(self, result_type: Id, texture: Id, coordinates: Id, weights: Id) -> Id:
        return self.instruction(4480, result_type, texture, coordinates, weights)

    def image_box_filter_qcom(self, result_type: Id, texture: Id, coordinates: Id, box_size: Id) -> Id:
        return self.instruction(4481, result_type, texture, coordinates, box_size)

    def image_block_match_ssdqcom(self, result_type: Id, target: Id, target_coordinates: Id, reference: Id, reference_coordinates: Id, block_size: Id) -> Id:
        return self.instruction(4482, result_type, target, target_coordinates, reference, reference_coordinates, block_size)

    def image_block_match_sadqcom(self, result_type: Id, target: Id, target_coordinates: Id, reference: Id, reference_coordinates: Id, block_size: Id) -> Id:
        return self.instruction(4483, result_type, target, target_coordinates, reference, reference_coordinates, block_size)

    def bit_cast_array_qcom(self, result_type: Id, source_array: Id) -> Id:
        return self.instruction(4497, result_type, source_array)

    def image_block_match_window_ssdqcom(self, result_type: Id, target_sampled_image: Id, target_coordinates: Id, reference_sampled_image: Id, reference_coordinates: Id, block_size: Id) -> Id:
        return self.instruction(4500, result_type, target_sampled_image, target_coordinates, reference_sampled_image, reference_coordinates, block_size)

    def image_block_match_window_sadqcom(self, result_type: Id, target_sampled_image: Id, target_coordinates: Id, reference_sampled_image: Id, reference_coordinates: Id, block_size: Id) -> Id:
        return self.instruction(4501, result_type, target_sampled_image, target_coordinates, reference_sampled_image, reference_coordinates, block_size)

    def image_block_match_gather_ssdqcom(self, result_type: Id, target_sampled_image: Id, target_coordinates: Id, reference_sampled_image: Id, reference_coordinates: Id, block_size: Id) -> Id:
        return self.instruction(4502, result_type, target_sampled_image, target_coordinates, reference_sampled_image, reference_coordinates, block_size)

    def image_block_match_gather_sadqcom(self, result_type: Id, target_sampled_image: Id, target_coordinates: Id, reference_sampled_image: Id, reference_coordinates: Id, block_size: Id) -> Id:
        return self.instruction(4503, result_type, target_sampled_image, target_coordinates, reference_sampled_image, reference_coordinates, block_size)

    def composite_construct_coop_mat_qcom(self, result_type: Id, source_array: Id) -> Id:
        return self.instruction(4540, result_type, source_array)

    def composite_extract_coop_mat_qcom(self, result_type: Id, source_cooperative_matrix: Id) -> Id:
        return self.instruction(4541, result_type, source_cooperative_matrix)

    def extract_sub_array_qcom(self, result_type: Id, source_array: Id, index: Id) -> Id:
        return self.instruction(4542, result_type, source_array, index)

    def group_i_add_non_uniform_amd(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(5000, result_type, execution, operation, x)

    def group_f_add_non_uniform_amd(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(5001, result_type, execution, operation, x)

    def group_f_min_non_uniform_amd(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(5002, result_type, execution, operation, x)

    def group_u_min_non_uniform_amd(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(5003, result_type, execution, operation, x)

    def group_s_min_non_uniform_amd(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(5004, result_type, execution, operation, x)

    def group_f_max_non_uniform_amd(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(5005, result_type, execution, operation, x)

    def group_u_max_non_uniform_amd(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(5006, result_type, execution, operation, x)

    def group_s_max_non_uniform_amd(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(5007, result_type, execution, operation, x)

    def fragment_mask_fetch_amd(self, result_type: Id, image: Id, coordinate: Id) -> Id:
        return self.instruction(5011, result_type, image, coordinate)

    def fragment_fetch_amd(self, result_type: Id, image: Id, coordinate: Id, fragment_index: Id) -> Id:
        return self.instruction(5012, result_type, image, coordinate, fragment_index)

    def read_clock_khr(self, result_type: Id, scope: Id | int) -> Id:
        return self.instruction(5056, result_type, scope)

    def allocate_node_payloads_amdx(self, result_type: Id, visibility: Id | int, payload_count: Id, node_index: Id) -> Id:
        return self.instruction(5074, result_type, visibility, payload_count, node_index)

    def enqueue_node_payloads_amdx(self, payload_array: Id) -> None:
        self.instruction(5075, payload_array)

    def type_node_payload_array_amdx(self, payload_type: Id) -> Id:
        return self.instruction(5076, payload_type)

    def finish_writing_node_payload_amdx(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5078, result_type, payload)

    def node_payload_array_length_amdx(self, result_type: Id, payload_array: Id) -> Id:
        return self.instruction(5090, result_type, payload_array)

    def is_node_payload_valid_amdx(self, result_type: Id, payload_type: Id, node_index: Id) -> Id:
        return self.instruction(5101, result_type, payload_type, node_index)

    def constant_string_amdx(self, literal_string: str) -> Id:
        return self.instruction(5103, literal_string)

    def spec_constant_string_amdx(self, literal_string: str) -> Id:
        return self.instruction(5104, literal_string)

    def group_non_uniform_quad_all_khr(self, result_type: Id, predicate: Id) -> Id:
        return self.instruction(5110, result_type, predicate)

    def group_non_uniform_quad_any_khr(self, result_type: Id, predicate: Id) -> Id:
        return self.instruction(5111, result_type, predicate)

    def type_buffer_ext(self, storage_class: int) -> Id:
        return self.instruction(5115, storage_class)

    def buffer_pointer_ext(self, result_type: Id, buffer: Id) -> Id:
        return self.instruction(5119, result_type, buffer)

    def abort_khr(self, message_type: Id, message: Id) -> None:
        self.instruction(5121, message_type, message)

    def untyped_image_texel_pointer_ext(self, result_type: Id, image_type: Id, image: Id, coordinate: Id, sample: Id) -> Id:
        return self.instruction(5126, result_type, image_type, image, coordinate, sample)

    def member_decorate_id_ext(self, structure_type: Id, member: int, decoration: int, *rest: int | float | str) -> None:
        self.instruction(5127, structure_type, member, decoration, *rest)

    def constant_size_of_ext(self, result_type: Id, type: Id) -> Id:
        return self.instruction(5129, result_type, type)

    def constant_data_khr(self, result_type: Id, *data: int) -> Id:
        return self.instruction(5147, result_type, *data)

    def spec_constant_data_khr(self, result_type: Id, *data: int) -> Id:
        return self.instruction(5148, result_type, *data)

    def poison_khr(self, result_type: Id) -> Id:
        return self.instruction(5158, result_type)

    def freeze_khr(self, result_type: Id, value: Id) -> Id:
        return self.instruction(5159, result_type, value)

    def hit_object_record_hit_motion_nv(self, hit_object: Id, acceleration_structure: Id, instance_id: Id, primitive_id: Id, geometry_index: Id, hit_kind: Id, sbt_record_offset: Id, sbt_record_stride: Id, origin: Id, t_min: Id, direction: Id, t_max: Id, current_time: Id, hit_object_attributes: Id) -> None:
        self.instruction(5249, hit_object, acceleration_structure, instance_id, primitive_id, geometry_index, hit_kind, sbt_record_offset, sbt_record_stride, origin, t_min, direction, t_max, current_time, hit_object_attributes)

    def hit_object_record_hit_with_index_motion_nv(self, hit_object: Id, acceleration_structure: Id, instance_id: Id, primitive_id: Id, geometry_index: Id, hit_kind: Id, sbt_record_index: Id, origin: Id, t_min: Id, direction: Id, t_max: Id, current_time: Id, hit_object_attributes: Id) -> None:
        self.instruction(5250, hit_object, acceleration_structure, instance_id, primitive_id, geometry_index, hit_kind, sbt_record_index, origin, t_min, direction, t_max, current_time, hit_object_attributes)

    def hit_object_record_miss_motion_nv(self, hit_object: Id, sbt_index: Id, origin: Id, t_min: Id, direction: Id, t_max: Id, current_time: Id) -> None:
        self.instruction(5251, hit_object, sbt_index, origin, t_min, direction, t_max, current_time)

    def hit_object_get_world_to_object_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5252, result_type, hit_object)

    def hit_object_get_object_to_world_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5253, result_type, hit_object)

    def hit_object_get_object_ray_direction_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5254, result_type, hit_object)

    def hit_object_get_object_ray_origin_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5255, result_type, hit_object)

    def hit_object_trace_ray_motion_nv(self, hit_object: Id, acceleration_structure: Id, ray_flags: Id, cullmask: Id, sbt_record_offset: Id, sbt_record_stride: Id, miss_index: Id, origin: Id, t_min: Id, direction: Id, t_max: Id, time: Id, payload: Id) -> None:
        self.instruction(5256, hit_object, acceleration_structure, ray_flags, cullmask, sbt_record_offset, sbt_record_stride, miss_index, origin, t_min, direction, t_max, time, payload)

    def hit_object_get_shader_record_buffer_handle_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5257, result_type, hit_object)

    def hit_object_get_shader_binding_table_record_index_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5258, result_type, hit_object)

    def hit_object_record_empty_nv(self, hit_object: Id) -> None:
        self.instruction(5259, hit_object)

    def hit_object_trace_ray_nv(self, hit_object: Id, acceleration_structure: Id, ray_flags: Id, cullmask: Id, sbt_record_offset: Id, sbt_record_stride: Id, miss_index: Id, origin: Id, t_min: Id, direction: Id, t_max: Id, payload: Id) -> None:
        self.instruction(5260, hit_object, acceleration_structure, ray_flags, cullmask, sbt_record_offset, sbt_record_stride, miss_index, origin, t_min, direction, t_max, payload)

    def hit_object_record_hit_nv(self, hit_object: Id, acceleration_structure: Id, instance_id: Id, primitive_id: Id, geometry_index: Id, hit_kind: Id, sbt_record_offset: Id, sbt_record_stride: Id, origin: Id, t_min: Id, direction: Id, t_max: Id, hit_object_attributes: Id) -> None:
        self.instruction(5261, hit_object, acceleration_structure, instance_id, primitive_id, geometry_index, hit_kind, sbt_record_offset, sbt_record_stride, origin, t_min, direction, t_max, hit_object_attributes)

    def hit_object_record_hit_with_index_nv(self, hit_object: Id, acceleration_structure: Id, instance_id: Id, primitive_id: Id, geometry_index: Id, hit_kind: Id, sbt_record_index: Id, origin: Id, t_min: Id, direction: Id, t_max: Id, hit_object_attributes: Id) -> None:
        self.instruction(5262, hit_object, acceleration_structure, instance_id, primitive_id, geometry_index, hit_kind, sbt_record_index, origin, t_min, direction, t_max, hit_object_attributes)

    def hit_object_record_miss_nv(self, hit_object: Id, sbt_index: Id, origin: Id, t_min: Id, direction: Id, t_max: Id) -> None:
        self.instruction(5263, hit_object, sbt_index, origin, t_min, direction, t_max)

    def hit_object_execute_shader_nv(self, hit_object: Id, payload: Id) -> None:
        self.instruction(5264, hit_object, payload)

    def hit_object_get_current_time_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5265, result_type, hit_object)

    def hit_object_get_attributes_nv(self, hit_object: Id, hit_object_attribute: Id) -> None:
        self.instruction(5266, hit_object, hit_object_attribute)

    def hit_object_get_hit_kind_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5267, result_type, hit_object)

    def hit_object_get_primitive_index_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5268, result_type, hit_object)

    def hit_object_get_geometry_index_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5269, result_type, hit_object)

    def hit_object_get_instance_id_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5270, result_type, hit_object)

    def hit_object_get_instance_custom_index_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5271, result_type, hit_object)

    def hit_object_get_world_ray_direction_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5272, result_type, hit_object)

    def hit_object_get_world_ray_origin_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5273, result_type, hit_object)

    def hit_object_get_ray_t_max_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5274, result_type, hit_object)

    def hit_object_get_ray_t_min_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5275, result_type, hit_object)

    def hit_object_is_empty_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5276, result_type, hit_object)

    def hit_object_is_hit_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5277, result_type, hit_object)

    def hit_object_is_miss_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5278, result_type, hit_object)

    def reorder_thread_with_hit_object_nv(self, hit_object: Id, hint: Id | None = None, bits: Id | None = None) -> None:
        self.instruction(5279, hit_object, hint, bits)

    def reorder_thread_with_hint_nv(self, hint: Id, bits: Id) -> None:
        self.instruction(5280, hint, bits)

    def type_hit_object_nv(self) -> Id:
        return self.instruction(5281)

    def image_sample_footprint_nv(self, result_type: Id, sampled_image: Id, coordinate: Id, granularity: Id, coarse: Id, image_operands: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(5283, result_type, sampled_image, coordinate, granularity, coarse, image_operands, *rest)

    def type_vector_id_ext(self, component_type: Id, component_count: Id) -> Id:
        return self.instruction(5288, component_type, component_count)

    def cooperative_vector_matrix_mul_nv(self, result_type: Id, input: Id, input_interpretation: Id, matrix: Id, matrix_offset: Id, matrix_interpretation: Id, m: Id, k: Id, memory_layout: Id, transpose: Id, matrix_stride: Id | None = None, cooperative_matrix_operands: int | None = None) -> Id:
        return self.instruction(5289, result_type, input, input_interpretation, matrix, matrix_offset, matrix_interpretation, m, k, memory_layout, transpose, matrix_stride, cooperative_matrix_operands)

    def cooperative_vector_outer_product_accumulate_nv(self, pointer: Id, offset: Id, a: Id, b: Id, memory_layout: Id, matrix_interpretation: Id, matrix_stride: Id | None = None) -> None:
        self.instruction(5290, pointer, offset, a, b, memory_layout, matrix_interpretation, matrix_stride)

    def cooperative_vector_reduce_sum_accumulate_nv(self, pointer: Id, offset: Id, v: Id) -> None:
        self.instruction(5291, pointer, offset, v)

    def cooperative_vector_matrix_mul_add_nv(self, result_type: Id, input: Id, input_interpretation: Id, matrix: Id, matrix_offset: Id, matrix_interpretation: Id, bias: Id, bias_offset: Id, bias_interpretation: Id, m: Id, k: Id, memory_layout: Id, transpose: Id, matrix_stride: Id | None = None, cooperative_matrix_operands: int | None = None) -> Id:
        return self.instruction(5292, result_type, input, input_interpretation, matrix, matrix_offset, matrix_interpretation, bias, bias_offset, bias_interpretation, m, k, memory_layout, transpose, matrix_stride, cooperative_matrix_operands)

    def cooperative_matrix_convert_nv(self, result_type: Id, matrix: Id) -> Id:
        return self.instruction(5293, result_type, matrix)

    def emit_mesh_tasks_ext(self, group_count_x: Id, group_count_y: Id, group_count_z: Id, payload: Id | None = None) -> None:
        self.instruction(5294, group_count_x, group_count_y, group_count_z, payload)

    def set_mesh_outputs_ext(self, vertex_count: Id, primitive_count: Id) -> None:
        self.instruction(5295, vertex_count, primitive_count)

    def group_non_uniform_partition_ext(self, result_type: Id, value: Id) -> Id:
        return self.instruction(5296, result_type, value)

    def write_packed_primitive_indices4x8nv(self, index_offset: Id, packed_indices: Id) -> None:
        self.instruction(5299, index_offset, packed_indices)

    def fetch_micro_triangle_vertex_position_nv(self, result_type: Id, accel: Id, instance_id: Id, geometry_index: Id, primitive_index: Id, barycentric: Id) -> Id:
        return self.instruction(5300, result_type, accel, instance_id, geometry_index, primitive_index, barycentric)

    def fetch_micro_triangle_vertex_barycentric_nv(self, result_type: Id, accel: Id, instance_id: Id, geometry_index: Id, primitive_index: Id, barycentric: Id) -> Id:
        return self.instruction(5301, result_type, accel, instance_id, geometry_index, primitive_index, barycentric)

    def cooperative_vector_load_nv(self, result_type: Id, pointer: Id, offset: Id, memory_access: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(5302, result_type, pointer, offset, memory_access, *rest)

    def cooperative_vector_store_nv(self, pointer: Id, offset: Id, object: Id, memory_access: int | None = None, *rest: int | float | str) -> None:
        self.instruction(5303, pointer, offset, object, memory_access, *rest)

    def hit_object_record_from_query_ext(self, hit_object: Id, ray_query: Id, sbt_record_index: Id, hit_object_attributes: Id) -> None:
        self.instruction(5304, hit_object, ray_query, sbt_record_index, hit_object_attributes)

    def hit_object_record_miss_ext(self, hit_object: Id, ray_flags: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id) -> None:
        self.instruction(5305, hit_object, ray_flags, miss_index, ray_origin, ray_tmin, ray_direction, ray_tmax)

    def hit_object_record_miss_motion_ext(self, hit_object: Id, ray_flags: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id, current_time: Id) -> None:
        self.instruction(5306, hit_object, ray_flags, miss_index, ray_origin, ray_tmin, ray_direction, ray_tmax, current_time)

    def hit_object_get_intersection_triangle_vertex_positions_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5307, result_type, hit_object)

    def hit_object_get_ray_flags_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5308, result_type, hit_object)

    def hit_object_set_shader_binding_table_record_index_ext(self, hit_object: Id, sbt_record_index: Id) -> None:
        self.instruction(5309, hit_object, sbt_record_index)

    def hit_object_reorder_execute_shader_ext(self, hit_object: Id, payload: Id, hint: Id | None = None, bits: Id | None = None) -> None:
        self.instruction(5310, hit_object, payload, hint, bits)

    def hit_object_trace_reorder_execute_ext(self, hit_object: Id, acceleration_structure: Id, ray_flags: Id, cull_mask: Id, sbt_offset: Id, sbt_stride: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id, payload: Id, hint: Id | None = None, bits: Id | None = None) -> None:
        self.instruction(5311, hit_object, acceleration_structure, ray_flags, cull_mask, sbt_offset, sbt_stride, miss_index, ray_origin, ray_tmin, ray_direction, ray_tmax, payload, hint, bits)

    def hit_object_trace_motion_reorder_execute_ext(self, hit_object: Id, acceleration_structure: Id, ray_flags: Id, cull_mask: Id, sbt_offset: Id, sbt_stride: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id, current_time: Id, payload: Id, hint: Id | None = None, bits: Id | None = None) -> None:
        self.instruction(5312, hit_object, acceleration_structure, ray_flags, cull_mask, sbt_offset, sbt_stride, miss_index, ray_origin, ray_tmin, ray_direction, ray_tmax, current_time, payload, hint, bits)

    def type_hit_object_ext(self) -> Id:
        return self.instruction(5313)

    def reorder_thread_with_hint_ext(self, hint: Id, bits: Id) -> None:
        self.instruction(5314, hint, bits)

    def reorder_thread_with_hit_object_ext(self, hit_object: Id, hint: Id | None = None, bits: Id | None = None) -> None:
        self.instruction(5315, hit_object, hint, bits)

    def hit_object_trace_ray_ext(self, hit_object: Id, acceleration_structure: Id, ray_flags: Id, cull_mask: Id, sbt_offset: Id, sbt_stride: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id, payload: Id) -> None:
        self.instruction(5316, hit_object, acceleration_structure, ray_flags, cull_mask, sbt_offset, sbt_stride, miss_index, ray_origin, ray_tmin, ray_direction, ray_tmax, payload)

    def hit_object_trace_ray_motion_ext(self, hit_object: Id, acceleration_structure: Id, ray_flags: Id, cull_mask: Id, sbt_offset: Id, sbt_stride: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id, current_time: Id, payload: Id) -> None:
        self.instruction(5317, hit_object, acceleration_structure, ray_flags, cull_mask, sbt_offset, sbt_stride, miss_index, ray_origin, ray_tmin, ray_direction, ray_tmax, current_time, payload)

    def hit_object_record_empty_ext(self, hit_object: Id) -> None:
        self.instruction(5318, hit_object)

    def hit_object_execute_shader_ext(self, hit_object: Id, payload: Id) -> None:
        self.instruction(5319, hit_object, payload)

    def hit_object_get_current_time_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5320, result_type, hit_object)

    def hit_object_get_attributes_ext(self, hit_object: Id, hit_object_attribute: Id) -> None:
        self.instruction(5321, hit_object, hit_object_attribute)

    def hit_object_get_hit_kind_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5322, result_type, hit_object)

    def hit_object_get_primitive_index_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5323, result_type, hit_object)

    def hit_object_get_geometry_index_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5324, result_type, hit_object)

    def hit_object_get_instance_id_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5325, result_type, hit_object)

    def hit_object_get_instance_custom_index_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5326, result_type, hit_object)

    def hit_object_get_object_ray_origin_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5327, result_type, hit_object)

    def hit_object_get_object_ray_direction_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5328, result_type, hit_object)

    def hit_object_get_world_ray_direction_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5329, result_type, hit_object)

    def hit_object_get_world_ray_origin_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5330, result_type, hit_object)

    def hit_object_get_object_to_world_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5331, result_type, hit_object)

    def hit_object_get_world_to_object_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5332, result_type, hit_object)

    def hit_object_get_ray_t_max_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5333, result_type, hit_object)

    def report_intersection_khr(self, result_type: Id, hit: Id, hit_kind: Id) -> Id:
        return self.instruction(5334, result_type, hit, hit_kind)

    def ignore_intersection_nv(self) -> None:
        self.instruction(5335)

    def terminate_ray_nv(self) -> None:
        self.instruction(5336)

    def trace_nv(self, accel: Id, ray_flags: Id, cull_mask: Id, sbt_offset: Id, sbt_stride: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id, payload_id: Id) -> None:
        self.instruction(5337, accel, ray_flags, cull_mask, sbt_offset, sbt_stride, miss_index, ray_origin, ray_tmin, ray_direction, ray_tmax, payload_id)

    def trace_motion_nv(self, accel: Id, ray_flags: Id, cull_mask: Id, sbt_offset: Id, sbt_stride: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id, time: Id, payload_id: Id) -> None:
        self.instruction(5338, accel, ray_flags, cull_mask, sbt_offset, sbt_stride, miss_index, ray_origin, ray_tmin, ray_direction, ray_tmax, time, payload_id)

    def trace_ray_motion_nv(self, accel: Id, ray_flags: Id, cull_mask: Id, sbt_offset: Id, sbt_stride: Id, miss_index: Id, ray_origin: Id, ray_tmin: Id, ray_direction: Id, ray_tmax: Id, time: Id, payload: Id) -> None:
        self.instruction(5339, accel, ray_flags, cull_mask, sbt_offset, sbt_stride, miss_index, ray_origin, ray_tmin, ray_direction, ray_tmax, time, payload)

    def ray_query_get_intersection_triangle_vertex_positions_khr(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(5340, result_type, ray_query, intersection)

    def type_acceleration_structure_khr(self) -> Id:
        return self.instruction(5341)

    def execute_callable_nv(self, sbt_index: Id, callable_data_id: Id) -> None:
        self.instruction(5344, sbt_index, callable_data_id)

    def ray_query_get_intersection_cluster_id_nv(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(5345, result_type, ray_query, intersection)

    def hit_object_get_cluster_id_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5346, result_type, hit_object)

    def hit_object_get_ray_t_min_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5347, result_type, hit_object)

    def hit_object_get_shader_binding_table_record_index_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5348, result_type, hit_object)

    def hit_object_get_shader_record_buffer_handle_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5349, result_type, hit_object)

    def hit_object_is_empty_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5350, result_type, hit_object)

    def hit_object_is_hit_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5351, result_type, hit_object)

    def hit_object_is_miss_ext(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5352, result_type, hit_object)

    def type_cooperative_matrix_nv(self, component_type: Id, execution: Id | int, rows: Id, columns: Id) -> Id:
        return self.instruction(5358, component_type, execution, rows, columns)

    def cooperative_matrix_load_nv(self, result_type: Id, pointer: Id, stride: Id, column_major: Id, memory_access: int | None = None, *rest: int | float | str) -> Id:
        return self.instruction(5359, result_type, pointer, stride, column_major, memory_access, *rest)

    def cooperative_matrix_store_nv(self, pointer: Id, object: Id, stride: Id, column_major: Id, memory_access: int | None = None, *rest: int | float | str) -> None:
        self.instruction(5360, pointer, object, stride, column_major, memory_access, *rest)

    def cooperative_matrix_mul_add_nv(self, result_type: Id, a: Id, b: Id, c: Id) -> Id:
        return self.instruction(5361, result_type, a, b, c)

    def cooperative_matrix_length_nv(self, result_type: Id, type: Id) -> Id:
        return self.instruction(5362, result_type, type)

    def begin_invocation_interlock_ext(self) -> None:
        self.instruction(5364)

    def end_invocation_interlock_ext(self) -> None:
        self.instruction(5365)

    def cooperative_matrix_reduce_nv(self, result_type: Id, matrix: Id, reduce: int, combine_func: Id) -> Id:
        return self.instruction(5366, result_type, matrix, reduce, combine_func)

    def cooperative_matrix_load_tensor_nv(self, result_type: Id, pointer: Id, object: Id, tensor_layout: Id, memory_operand: int, *rest: int | float | str) -> Id:
        return self.instruction(5367, result_type, pointer, object, tensor_layout, memory_operand, *rest)

    def cooperative_matrix_store_tensor_nv(self, pointer: Id, object: Id, tensor_layout: Id, memory_operand: int, *rest: int | float | str) -> None:
        self.instruction(5368, pointer, object, tensor_layout, memory_operand, *rest)

    def cooperative_matrix_per_element_op_nv(self, result_type: Id, matrix: Id, func: Id, *operands: Id) -> Id:
        return self.instruction(5369, result_type, matrix, func, *operands)

    def type_tensor_layout_nv(self, dim: Id, clamp_mode: Id) -> Id:
        return self.instruction(5370, dim, clamp_mode)

    def type_tensor_view_nv(self, dim: Id, has_dimensions: Id, *p: Id) -> Id:
        return self.instruction(5371, dim, has_dimensions, *p)

    def create_tensor_layout_nv(self, result_type: Id) -> Id:
        return self.instruction(5372, result_type)

    def tensor_layout_set_dimension_nv(self, result_type: Id, tensor_layout: Id, *dim: Id) -> Id:
        return self.instruction(5373, result_type, tensor_layout, *dim)

    def tensor_layout_set_stride_nv(self, result_type: Id, tensor_layout: Id, *stride: Id) -> Id:
        return self.instruction(5374, result_type, tensor_layout, *stride)

    def tensor_layout_slice_nv(self, result_type: Id, tensor_layout: Id, *operands: Id) -> Id:
        return self.instruction(5375, result_type, tensor_layout, *operands)

    def tensor_layout_set_clamp_value_nv(self, result_type: Id, tensor_layout: Id, value: Id) -> Id:
        return self.instruction(5376, result_type, tensor_layout, value)

    def create_tensor_view_nv(self, result_type: Id) -> Id:
        return self.instruction(5377, result_type)

    def tensor_view_set_dimension_nv(self, result_type: Id, tensor_view: Id, *dim: Id) -> Id:
        return self.instruction(5378, result_type, tensor_view, *dim)

    def tensor_view_set_stride_nv(self, result_type: Id, tensor_view: Id, *stride: Id) -> Id:
        return self.instruction(5379, result_type, tensor_view, *stride)

    def demote_to_helper_invocation(self) -> None:
        self.instruction(5380)

    def is_helper_invocation_ext(self, result_type: Id) -> Id:
        return self.instruction(5381, result_type)

    def tensor_view_set_clip_nv(self, result_type: Id, tensor_view: Id, clip_row_offset: Id, clip_row_span: Id, clip_col_offset: Id, clip_col_span: Id) -> Id:
        return self.instruction(5382, result_type, tensor_view, clip_row_offset, clip_row_span, clip_col_offset, clip_col_span)

    def tensor_layout_set_block_size_nv(self, result_type: Id, tensor_layout: Id, *block_size: Id) -> Id:
        return self.instruction(5384, result_type, tensor_layout, *block_size)

    def cooperative_matrix_transpose_nv(self, result_type: Id, matrix: Id) -> Id:
        return self.instruction(5390, result_type, matrix)

    def convert_u_to_image_nv(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(5391, result_type, operand)

    def convert_u_to_sampler_nv(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(5392, result_type, operand)

    def convert_image_to_unv(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(5393, result_type, operand)

    def convert_sampler_to_unv(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(5394, result_type, operand)

    def convert_u_to_sampled_image_nv(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(5395, result_type, operand)

    def convert_sampled_image_to_unv(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(5396, result_type, operand)

    def sampler_image_addressing_mode_nv(self, bit_width: int) -> None:
        self.instruction(5397, bit_width)

    def raw_access_chain_nv(self, result_type: Id, base: Id, byte_stride: Id, element_index: Id, byte_offset: Id, raw_access_chain_operands: int | None = None) -> Id:
        return self.instruction(5398, result_type, base, byte_stride, element_index, byte_offset, raw_access_chain_operands)

    def ray_query_get_intersection_sphere_position_nv(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(5427, result_type, ray_query, intersection)

    def ray_query_get_intersection_sphere_radius_nv(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(5428, result_type, ray_query, intersection)

    def ray_query_get_intersection_lss_positions_nv(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(5429, result_type, ray_query, intersection)

    def ray_query_get_intersection_lss_radii_nv(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(5430, result_type, ray_query, intersection)

    def ray_query_get_intersection_lss_hit_value_nv(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(5431, result_type, ray_query, intersection)

    def hit_object_get_sphere_position_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5432, result_type, hit_object)

    def hit_object_get_sphere_radius_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5433, result_type, hit_object)

    def hit_object_get_lss_positions_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5434, result_type, hit_object)

    def hit_object_get_lss_radii_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5435, result_type, hit_object)

    def hit_object_is_sphere_hit_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5436, result_type, hit_object)

    def hit_object_is_lss_hit_nv(self, result_type: Id, hit_object: Id) -> Id:
        return self.instruction(5437, result_type, hit_object)

    def ray_query_is_sphere_hit_nv(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(5438, result_type, ray_query, intersection)

    def ray_query_is_lss_hit_nv(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(5439, result_type, ray_query, intersection)

    def subgroup_shuffle_intel(self, result_type: Id, data: Id, invocation_id: Id) -> Id:
        return self.instruction(5571, result_type, data, invocation_id)

    def subgroup_shuffle_down_intel(self, result_type: Id, current: Id, next: Id, delta: Id) -> Id:
        return self.instruction(5572, result_type, current, next, delta)

    def subgroup_shuffle_up_intel(self, result_type: Id, previous: Id, current: Id, delta: Id) -> Id:
        return self.instruction(5573, result_type, previous, current, delta)

    def subgroup_shuffle_xor_intel(self, result_type: Id, data: Id, value: Id) -> Id:
        return self.instruction(5574, result_type, data, value)

    def subgroup_block_read_intel(self, result_type: Id, ptr: Id) -> Id:
        return self.instruction(5575, result_type, ptr)

    def subgroup_block_write_intel(self, ptr: Id, data: Id) -> None:
        self.instruction(5576, ptr, data)

    def subgroup_image_block_read_intel(self, result_type: Id, image: Id, coordinate: Id) -> Id:
        return self.instruction(5577, result_type, image, coordinate)

    def subgroup_image_block_write_intel(self, image: Id, coordinate: Id, data: Id) -> None:
        self.instruction(5578, image, coordinate, data)

    def subgroup_image_media_block_read_intel(self, result_type: Id, image: Id, coordinate: Id, width: Id, height: Id) -> Id:
        return self.instruction(5580, result_type, image, coordinate, width, height)

    def subgroup_image_media_block_write_intel(self, image: Id, coordinate: Id, width: Id, height: Id, data: Id) -> None:
        self.instruction(5581, image, coordinate, width, height, data)

    def u_count_leading_zeros_intel(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(5585, result_type, operand)

    def u_count_trailing_zeros_intel(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(5586, result_type, operand)

    def abs_i_sub_intel(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(5587, result_type, operand_1, operand_2)

    def abs_u_sub_intel(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(5588, result_type, operand_1, operand_2)

    def i_add_sat_intel(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(5589, result_type, operand_1, operand_2)

    def u_add_sat_intel(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(5590, result_type, operand_1, operand_2)

    def i_average_intel(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(5591, result_type, operand_1, operand_2)

    def u_average_intel(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(5592, result_type, operand_1, operand_2)

    def i_average_rounded_intel(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(5593, result_type, operand_1, operand_2)

    def u_average_rounded_intel(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(5594, result_type, operand_1, operand_2)

    def i_sub_sat_intel(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(5595, result_type, operand_1, operand_2)

    def u_sub_sat_intel(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(5596, result_type, operand_1, operand_2)

    def i_mul32x16intel(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(5597, result_type, operand_1, operand_2)

    def u_mul32x16intel(self, result_type: Id, operand_1: Id, operand_2: Id) -> Id:
        return self.instruction(5598, result_type, operand_1, operand_2)

    def constant_function_pointer_intel(self, result_type: Id, function: Id) -> Id:
        return self.instruction(5600, result_type, function)

    def function_pointer_call_intel(self, result_type: Id, *operand_1: Id) -> Id:
        return self.instruction(5601, result_type, *operand_1)

    def asm_target_intel(self, asm_target: str) -> Id:
        return self.instruction(5609, asm_target)

    def asm_intel(self, result_type: Id, asm_type: Id, target: Id, asm_instructions: str, constraints: str) -> Id:
        return self.instruction(5610, result_type, asm_type, target, asm_instructions, constraints)

    def asm_call_intel(self, result_type: Id, asm: Id, *argument: Id) -> Id:
        return self.instruction(5611, result_type, asm, *argument)

    def atomic_f_min_ext(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int, value: Id) -> Id:
        return self.instruction(5614, result_type, pointer, memory, semantics, value)

    def atomic_f_max_ext(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int, value: Id) -> Id:
        return self.instruction(5615, result_type, pointer, memory, semantics, value)

    def assume_true_khr(self, condition: Id) -> None:
        self.instruction(5630, condition)

    def expect_khr(self, result_type: Id, value: Id, expected_value: Id) -> Id:
        return self.instruction(5631, result_type, value, expected_value)

    def decorate_string(self, target: Id, decoration: int, *rest: int | float | str) -> None:
        self.instruction(5632, target, decoration, *rest)

    def member_decorate_string(self, struct_type: Id, member: int, decoration: int, *rest: int | float | str) -> None:
        self.instruction(5633, struct_type, member, decoration, *rest)

    def vme_image_intel(self, result_type: Id, image_type: Id, sampler: Id) -> Id:
        return self.instruction(5699, result_type, image_type, sampler)

    def type_vme_image_intel(self, image_type: Id) -> Id:
        return self.instruction(5700, image_type)

    def type_avc_ime_payload_intel(self) -> Id:
        return self.instruction(5701)

    def type_avc_ref_payload_intel(self) -> Id:
        return self.instruction(5702)

    def type_avc_sic_payload_intel(self) -> Id:
        return self.instruction(5703)

    def type_avc_mce_payload_intel(self) -> Id:
        return self.instruction(5704)

    def type_avc_mce_result_intel(self) -> Id:
        return self.instruction(5705)

    def type_avc_ime_result_intel(self) -> Id:
        return self.instruction(5706)

    def type_avc_ime_result_single_reference_streamout_intel(self) -> Id:
        return self.instruction(5707)

    def type_avc_ime_result_dual_reference_streamout_intel(self) -> Id:
        return self.instruction(5708)

    def type_avc_ime_single_reference_streamin_intel(self) -> Id:
        return self.instruction(5709)

    def type_avc_ime_dual_reference_streamin_intel(self) -> Id:
        return self.instruction(5710)

    def type_avc_ref_result_intel(self) -> Id:
        return self.instruction(5711)

    def type_avc_sic_result_intel(self) -> Id:
        return self.instruction(5712)

    def subgroup_avc_mce_get_default_inter_base_multi_reference_penalty_intel(self, result_type: Id, slice_type: Id, qp: Id) -> Id:
        return self.instruction(5713, result_type, slice_type, qp)

    def subgroup_avc_mce_set_inter_base_multi_reference_penalty_intel(self, result_type: Id, reference_base_penalty: Id, payload: Id) -> Id:
        return self.instruction(5714, result_type, reference_base_penalty, payload)

    def subgroup_avc_mce_get_default_inter_shape_penalty_intel(self, result_type: Id, slice_type: Id, qp: Id) -> Id:
        return self.instruction(5715, result_type, slice_type, qp)

    def subgroup_avc_mce_set_inter_shape_penalty_intel(self, result_type: Id, packed_shape_penalty: Id, payload: Id) -> Id:
        return self.instruction(5716, result_type, packed_shape_penalty, payload)

    def subgroup_avc_mce_get_default_inter_direction_penalty_intel(self, result_type: Id, slice_type: Id, qp: Id) -> Id:
        return self.instruction(5717, result_type, slice_type, qp)

    def subgroup_avc_mce_set_inter_direction_penalty_intel(self, result_type: Id, direction_cost: Id, payload: Id) -> Id:
        return self.instruction(5718, result_type, direction_cost, payload)

    def subgroup_avc_mce_get_default_intra_luma_shape_penalty_intel(self, result_type: Id, slice_type: Id, qp: Id) -> Id:
        return self.instruction(5719, result_type, slice_type, qp)

    def subgroup_avc_mce_get_default_inter_motion_vector_cost_table_intel(self, result_type: Id, slice_type: Id, qp: Id) -> Id:
        return self.instruction(5720, result_type, slice_type, qp)

    def subgroup_avc_mce_get_default_high_penalty_cost_table_intel(self, result_type: Id) -> Id:
        return self.instruction(5721, result_type)

    def subgroup_avc_mce_get_default_medium_penalty_cost_table_intel(self, result_type: Id) -> Id:
        return self.instruction(5722, result_type)

    def subgroup_avc_mce_get_default_low_penalty_cost_table_intel(self, result_type: Id) -> Id:
        return self.instruction(5723, result_type)

    def subgroup_avc_mce_set_motion_vector_cost_function_intel(self, result_type: Id, packed_cost_center_delta: Id, packed_cost_table: Id, cost_precision: Id, payload: Id) -> Id:
        return self.instruction(5724, result_type, packed_cost_center_delta, packed_cost_table, cost_precision, payload)

    def subgroup_avc_mce_get_default_intra_luma_mode_penalty_intel(self, result_type: Id, slice_type: Id, qp: Id) -> Id:
        return self.instruction(5725, result_type, slice_type, qp)

    def subgroup_avc_mce_get_default_non_dc_luma_intra_penalty_intel(self, result_type: Id) -> Id:
        return self.instruction(5726, result_type)

    def subgroup_avc_mce_get_default_intra_chroma_mode_base_penalty_intel(self, result_type: Id) -> Id:
        return self.instruction(5727, result_type)

    def subgroup_avc_mce_set_ac_only_haar_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5728, result_type, payload)

    def subgroup_avc_mce_set_source_interlaced_field_polarity_intel(self, result_type: Id, source_field_polarity: Id, payload: Id) -> Id:
        return self.instruction(5729, result_type, source_field_polarity, payload)

    def subgroup_avc_mce_set_single_reference_interlaced_field_polarity_intel(self, result_type: Id, reference_field_polarity: Id, payload: Id) -> Id:
        return self.instruction(5730, result_type, reference_field_polarity, payload)

    def subgroup_avc_mce_set_dual_reference_interlaced_field_polarities_intel(self, result_type: Id, forward_reference_field_polarity: Id, backward_reference_field_polarity: Id, payload: Id) -> Id:
        return self.instruction(5731, result_type, forward_reference_field_polarity, backward_reference_field_polarity, payload)

    def subgroup_avc_mce_convert_to_ime_payload_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5732, result_type, payload)

    def subgroup_avc_mce_convert_to_ime_result_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5733, result_type, payload)

    def subgroup_avc_mce_convert_to_ref_payload_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5734, result_type, payload)

    def subgroup_avc_mce_convert_to_ref_result_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5735, result_type, payload)

    def subgroup_avc_mce_convert_to_sic_payload_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5736, result_type, payload)

    def subgroup_avc_mce_convert_to_sic_result_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5737, result_type, payload)

    def subgroup_avc_mce_get_motion_vectors_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5738, result_type, payload)

    def subgroup_avc_mce_get_inter_distortions_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5739, result_type, payload)

    def subgroup_avc_mce_get_best_inter_distortions_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5740, result_type, payload)

    def subgroup_avc_mce_get_inter_major_shape_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5741, result_type, payload)

    def subgroup_avc_mce_get_inter_minor_shape_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5742, result_type, payload)

    def subgroup_avc_mce_get_inter_directions_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5743, result_type, payload)

    def subgroup_avc_mce_get_inter_motion_vector_count_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5744, result_type, payload)

    def subgroup_avc_mce_get_inter_reference_ids_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5745, result_type, payload)

    def subgroup_avc_mce_get_inter_reference_interlaced_field_polarities_intel(self, result_type: Id, packed_reference_ids: Id, packed_reference_parameter_field_polarities: Id, payload: Id) -> Id:
        return self.instruction(5746, result_type, packed_reference_ids, packed_reference_parameter_field_polarities, payload)

    def subgroup_avc_ime_initialize_intel(self, result_type: Id, src_coord: Id, partition_mask: Id, sad_adjustment: Id) -> Id:
        return self.instruction(5747, result_type, src_coord, partition_mask, sad_adjustment)

    def subgroup_avc_ime_set_single_reference_intel(self, result_type: Id, ref_offset: Id, search_window_config: Id, payload: Id) -> Id:
        return self.instruction(5748, result_type, ref_offset, search_window_config, payload)

    def subgroup_avc_ime_set_dual_reference_intel(self, result_type: Id, fwd_ref_offset: Id, bwd_ref_offset: Id, search_window_config: Id, payload: Id) -> Id:
        return self.instruction(5749, result_type, fwd_ref_offset, bwd_ref_offset, search_window_config, payload)

    def subgroup_avc_ime_ref_window_size_intel(self, result_type: Id, search_window_config: Id, dual_ref: Id) -> Id:
        return self.instruction(5750, result_type, search_window_config, dual_ref)

    def subgroup_avc_ime_adjust_ref_offset_intel(self, result_type: Id, ref_offset: Id, src_coord: Id, ref_window_size: Id, image_size: Id) -> Id:
        return self.instruction(5751, result_type, ref_offset, src_coord, ref_window_size, image_size)

    def subgroup_avc_ime_convert_to_mce_payload_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5752, result_type, payload)

    def subgroup_avc_ime_set_max_motion_vector_count_intel(self, result_type: Id, max_motion_vector_count: Id, payload: Id) -> Id:
        return self.instruction(5753, result_type, max_motion_vector_count, payload)

    def subgroup_avc_ime_set_unidirectional_mix_disable_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5754, result_type, payload)

    def subgroup_avc_ime_set_early_search_termination_threshold_intel(self, result_type: Id, threshold: Id, payload: Id) -> Id:
        return self.instruction(5755, result_type, threshold, payload)

    def subgroup_avc_ime_set_weighted_sad_intel(self, result_type: Id, packed_sad_weights: Id, payload: Id) -> Id:
        return self.instruction(5756, result_type, packed_sad_weights, payload)

    def subgroup_avc_ime_evaluate_with_single_reference_intel(self, result_type: Id, src_image: Id, ref_image: Id, payload: Id) -> Id:
        return self.instruction(5757, result_type, src_image, ref_image, payload)

    def subgroup_avc_ime_evaluate_with_dual_reference_intel(self, result_type: Id, src_image: Id, fwd_ref_image: Id, bwd_ref_image: Id, payload: Id) -> Id:
        return self.instruction(5758, result_type, src_image, fwd_ref_image, bwd_ref_image, payload)

    def subgroup_avc_ime_evaluate_with_single_reference_streamin_intel(self, result_type: Id, src_image: Id, ref_image: Id, payload: Id, streamin_components: Id) -> Id:
        return self.instruction(5759, result_type, src_image, ref_image, payload, streamin_components)

    def subgroup_avc_ime_evaluate_with_dual_reference_streamin_intel(self, result_type: Id, src_image: Id, fwd_ref_image: Id, bwd_ref_image: Id, payload: Id, streamin_components: Id) -> Id:
        return self.instruction(5760, result_type, src_image, fwd_ref_image, bwd_ref_image, payload, streamin_components)

    def subgroup_avc_ime_evaluate_with_single_reference_streamout_intel(self, result_type: Id, src_image: Id, ref_image: Id, payload: Id) -> Id:
        return self.instruction(5761, result_type, src_image, ref_image, payload)

    def subgroup_avc_ime_evaluate_with_dual_reference_streamout_intel(self, result_type: Id, src_image: Id, fwd_ref_image: Id, bwd_ref_image: Id, payload: Id) -> Id:
        return self.instruction(5762, result_type, src_image, fwd_ref_image, bwd_ref_image, payload)

    def subgroup_avc_ime_evaluate_with_single_reference_streaminout_intel(self, result_type: Id, src_image: Id, ref_image: Id, payload: Id, streamin_components: Id) -> Id:
        return self.instruction(5763, result_type, src_image, ref_image, payload, streamin_components)

    def subgroup_avc_ime_evaluate_with_dual_reference_streaminout_intel(self, result_type: Id, src_image: Id, fwd_ref_image: Id, bwd_ref_image: Id, payload: Id, streamin_components: Id) -> Id:
        return self.instruction(5764, result_type, src_image, fwd_ref_image, bwd_ref_image, payload, streamin_components)

    def subgroup_avc_ime_convert_to_mce_result_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5765, result_type, payload)

    def subgroup_avc_ime_get_single_reference_streamin_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5766, result_type, payload)

    def subgroup_avc_ime_get_dual_reference_streamin_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5767, result_type, payload)

    def subgroup_avc_ime_strip_single_reference_streamout_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5768, result_type, payload)

    def subgroup_avc_ime_strip_dual_reference_streamout_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5769, result_type, payload)

    def subgroup_avc_ime_get_streamout_single_reference_major_shape_motion_vectors_intel(self, result_type: Id, payload: Id, major_shape: Id) -> Id:
        return self.instruction(5770, result_type, payload, major_shape)

    def subgroup_avc_ime_get_streamout_single_reference_major_shape_distortions_intel(self, result_type: Id, payload: Id, major_shape: Id) -> Id:
        return self.instruction(5771, result_type, payload, major_shape)

    def subgroup_avc_ime_get_streamout_single_reference_major_shape_reference_ids_intel(self, result_type: Id, payload: Id, major_shape: Id) -> Id:
        return self.instruction(5772, result_type, payload, major_shape)

    def subgroup_avc_ime_get_streamout_dual_reference_major_shape_motion_vectors_intel(self, result_type: Id, payload: Id, major_shape: Id, direction: Id) -> Id:
        return self.instruction(5773, result_type, payload, major_shape, direction)

    def subgroup_avc_ime_get_streamout_dual_reference_major_shape_distortions_intel(self, result_type: Id, payload: Id, major_shape: Id, direction: Id) -> Id:
        return self.instruction(5774, result_type, payload, major_shape, direction)

    def subgroup_avc_ime_get_streamout_dual_reference_major_shape_reference_ids_intel(self, result_type: Id, payload: Id, major_shape: Id, direction: Id) -> Id:
        return self.instruction(5775, result_type, payload, major_shape, direction)

    def subgroup_avc_ime_get_border_reached_intel(self, result_type: Id, image_select: Id, payload: Id) -> Id:
        return self.instruction(5776, result_type, image_select, payload)

    def subgroup_avc_ime_get_truncated_search_indication_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5777, result_type, payload)

    def subgroup_avc_ime_get_unidirectional_early_search_termination_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5778, result_type, payload)

    def subgroup_avc_ime_get_weighting_pattern_minimum_motion_vector_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5779, result_type, payload)

    def subgroup_avc_ime_get_weighting_pattern_minimum_distortion_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5780, result_type, payload)

    def subgroup_avc_fme_initialize_intel(self, result_type: Id, src_coord: Id, motion_vectors: Id, major_shapes: Id, minor_shapes: Id, direction: Id, pixel_resolution: Id, sad_adjustment: Id) -> Id:
        return self.instruction(5781, result_type, src_coord, motion_vectors, major_shapes, minor_shapes, direction, pixel_resolution, sad_adjustment)

    def subgroup_avc_bme_initialize_intel(self, result_type: Id, src_coord: Id, motion_vectors: Id, major_shapes: Id, minor_shapes: Id, direction: Id, pixel_resolution: Id, bidirectional_weight: Id, sad_adjustment: Id) -> Id:
        return self.instruction(5782, result_type, src_coord, motion_vectors, major_shapes, minor_shapes, direction, pixel_resolution, bidirectional_weight, sad_adjustment)

    def subgroup_avc_ref_convert_to_mce_payload_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5783, result_type, payload)

    def subgroup_avc_ref_set_bidirectional_mix_disable_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5784, result_type, payload)

    def subgroup_avc_ref_set_bilinear_filter_enable_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5785, result_type, payload)

    def subgroup_avc_ref_evaluate_with_single_reference_intel(self, result_type: Id, src_image: Id, ref_image: Id, payload: Id) -> Id:
        return self.instruction(5786, result_type, src_image, ref_image, payload)

    def subgroup_avc_ref_evaluate_with_dual_reference_intel(self, result_type: Id, src_image: Id, fwd_ref_image: Id, bwd_ref_image: Id, payload: Id) -> Id:
        return self.instruction(5787, result_type, src_image, fwd_ref_image, bwd_ref_image, payload)

    def subgroup_avc_ref_evaluate_with_multi_reference_intel(self, result_type: Id, src_image: Id, packed_reference_ids: Id, payload: Id) -> Id:
        return self.instruction(5788, result_type, src_image, packed_reference_ids, payload)

    def subgroup_avc_ref_evaluate_with_multi_reference_interlaced_intel(self, result_type: Id, src_image: Id, packed_reference_ids: Id, packed_reference_field_polarities: Id, payload: Id) -> Id:
        return self.instruction(5789, result_type, src_image, packed_reference_ids, packed_reference_field_polarities, payload)

    def subgroup_avc_ref_convert_to_mce_result_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5790, result_type, payload)

    def subgroup_avc_sic_initialize_intel(self, result_type: Id, src_coord: Id) -> Id:
        return self.instruction(5791, result_type, src_coord)

    def subgroup_avc_sic_configure_skc_intel(self, result_type: Id, skip_block_partition_type: Id, skip_motion_vector_mask: Id, motion_vectors: Id, bidirectional_weight: Id, sad_adjustment: Id, payload: Id) -> Id:
        return self.instruction(5792, result_type, skip_block_partition_type, skip_motion_vector_mask, motion_vectors, bidirectional_weight, sad_adjustment, payload)

    def subgroup_avc_sic_configure_ipe_luma_intel(self, result_type: Id, luma_intra_partition_mask: Id, intra_neighbour_availabilty: Id, left_edge_luma_pixels: Id, upper_left_corner_luma_pixel: Id, upper_edge_luma_pixels: Id, upper_right_edge_luma_pixels: Id, sad_adjustment: Id, payload: Id) -> Id:
        return self.instruction(5793, result_type, luma_intra_partition_mask, intra_neighbour_availabilty, left_edge_luma_pixels, upper_left_corner_luma_pixel, upper_edge_luma_pixels, upper_right_edge_luma_pixels, sad_adjustment, payload)

    def subgroup_avc_sic_configure_ipe_luma_chroma_intel(self, result_type: Id, luma_intra_partition_mask: Id, intra_neighbour_availabilty: Id, left_edge_luma_pixels: Id, upper_left_corner_luma_pixel: Id, upper_edge_luma_pixels: Id, upper_right_edge_luma_pixels: Id, left_edge_chroma_pixels: Id, upper_left_corner_chroma_pixel: Id, upper_edge_chroma_pixels: Id, sad_adjustment: Id, payload: Id) -> Id:
        return self.instruction(5794, result_type, luma_intra_partition_mask, intra_neighbour_availabilty, left_edge_luma_pixels, upper_left_corner_luma_pixel, upper_edge_luma_pixels, upper_right_edge_luma_pixels, left_edge_chroma_pixels, upper_left_corner_chroma_pixel, upper_edge_chroma_pixels, sad_adjustment, payload)

    def subgroup_avc_sic_get_motion_vector_mask_intel(self, result_type: Id, skip_block_partition_type: Id, direction: Id) -> Id:
        return self.instruction(5795, result_type, skip_block_partition_type, direction)

    def subgroup_avc_sic_convert_to_mce_payload_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5796, result_type, payload)

    def subgroup_avc_sic_set_intra_luma_shape_penalty_intel(self, result_type: Id, packed_shape_penalty: Id, payload: Id) -> Id:
        return self.instruction(5797, result_type, packed_shape_penalty, payload)

    def subgroup_avc_sic_set_intra_luma_mode_cost_function_intel(self, result_type: Id, luma_mode_penalty: Id, luma_packed_neighbor_modes: Id, luma_packed_non_dc_penalty: Id, payload: Id) -> Id:
        return self.instruction(5798, result_type, luma_mode_penalty, luma_packed_neighbor_modes, luma_packed_non_dc_penalty, payload)

    def subgroup_avc_sic_set_intra_chroma_mode_cost_function_intel(self, result_type: Id, chroma_mode_base_penalty: Id, payload: Id) -> Id:
        return self.instruction(5799, result_type, chroma_mode_base_penalty, payload)

    def subgroup_avc_sic_set_bilinear_filter_enable_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5800, result_type, payload)

    def subgroup_avc_sic_set_skc_forward_transform_enable_intel(self, result_type: Id, packed_sad_coefficients: Id, payload: Id) -> Id:
        return self.instruction(5801, result_type, packed_sad_coefficients, payload)

    def subgroup_avc_sic_set_block_based_raw_skip_sad_intel(self, result_type: Id, block_based_skip_type: Id, payload: Id) -> Id:
        return self.instruction(5802, result_type, block_based_skip_type, payload)

    def subgroup_avc_sic_evaluate_ipe_intel(self, result_type: Id, src_image: Id, payload: Id) -> Id:
        return self.instruction(5803, result_type, src_image, payload)

    def subgroup_avc_sic_evaluate_with_single_reference_intel(self, result_type: Id, src_image: Id, ref_image: Id, payload: Id) -> Id:
        return self.instruction(5804, result_type, src_image, ref_image, payload)

    def subgroup_avc_sic_evaluate_with_dual_reference_intel(self, result_type: Id, src_image: Id, fwd_ref_image: Id, bwd_ref_image: Id, payload: Id) -> Id:
        return self.instruction(5805, result_type, src_image, fwd_ref_image, bwd_ref_image, payload)

    def subgroup_avc_sic_evaluate_with_multi_reference_intel(self, result_type: Id, src_image: Id, packed_reference_ids: Id, payload: Id) -> Id:
        return self.instruction(5806, result_type, src_image, packed_reference_ids, payload)

    def subgroup_avc_sic_evaluate_with_multi_reference_interlaced_intel(self, result_type: Id, src_image: Id, packed_reference_ids: Id, packed_reference_field_polarities: Id, payload: Id) -> Id:
        return self.instruction(5807, result_type, src_image, packed_reference_ids, packed_reference_field_polarities, payload)

    def subgroup_avc_sic_convert_to_mce_result_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5808, result_type, payload)

    def subgroup_avc_sic_get_ipe_luma_shape_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5809, result_type, payload)

    def subgroup_avc_sic_get_best_ipe_luma_distortion_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5810, result_type, payload)

    def subgroup_avc_sic_get_best_ipe_chroma_distortion_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5811, result_type, payload)

    def subgroup_avc_sic_get_packed_ipe_luma_modes_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5812, result_type, payload)

    def subgroup_avc_sic_get_ipe_chroma_mode_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5813, result_type, payload)

    def subgroup_avc_sic_get_packed_skc_luma_count_threshold_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5814, result_type, payload)

    def subgroup_avc_sic_get_packed_skc_luma_sum_threshold_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5815, result_type, payload)

    def subgroup_avc_sic_get_inter_raw_sads_intel(self, result_type: Id, payload: Id) -> Id:
        return self.instruction(5816, result_type, payload)

    def variable_length_array_intel(self, result_type: Id, length: Id) -> Id:
        return self.instruction(5818, result_type, length)

    def save_memory_intel(self, result_type: Id) -> Id:
        return self.instruction(5819, result_type)

    def restore_memory_intel(self, ptr: Id) -> None:
        self.instruction(5820, ptr)

    def arbitrary_float_sin_cos_pi_altera(self, result_type: Id, a: Id, ma: int, m_result: int, subnormal: int, rounding: int, rounding_accuracy: int) -> Id:
        return self.instruction(5840, result_type, a, ma, m_result, subnormal, rounding, rounding_accuracy)

    def arbitrary_float_cast_altera(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5841, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_cast_from_int_altera(self, result_type: Id, a: Id, mresult: int, from_sign: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5842, result_type, a, mresult, from_sign, subnormal, rounding, accuracy)

    def arbitrary_float_cast_to_int_altera(self, result_type: Id, a: Id, ma: int, to_sign: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5843, result_type, a, ma, to_sign, subnormal, rounding, accuracy)

    def arbitrary_float_add_altera(self, result_type: Id, a: Id, ma: int, b: Id, mb: int, m_result: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5846, result_type, a, ma, b, mb, m_result, subnormal, rounding, accuracy)

    def arbitrary_float_sub_altera(self, result_type: Id, a: Id, ma: int, b: Id, mb: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5847, result_type, a, ma, b, mb, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_mul_altera(self, result_type: Id, a: Id, ma: int, b: Id, mb: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5848, result_type, a, ma, b, mb, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_div_altera(self, result_type: Id, a: Id, ma: int, b: Id, mb: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5849, result_type, a, ma, b, mb, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_gtaltera(self, result_type: Id, a: Id, ma: int, b: Id, mb: int) -> Id:
        return self.instruction(5850, result_type, a, ma, b, mb)

    def arbitrary_float_gealtera(self, result_type: Id, a: Id, ma: int, b: Id, mb: int) -> Id:
        return self.instruction(5851, result_type, a, ma, b, mb)

    def arbitrary_float_ltaltera(self, result_type: Id, a: Id, ma: int, b: Id, mb: int) -> Id:
        return self.instruction(5852, result_type, a, ma, b, mb)

    def arbitrary_float_lealtera(self, result_type: Id, a: Id, ma: int, b: Id, mb: int) -> Id:
        return self.instruction(5853, result_type, a, ma, b, mb)

    def arbitrary_float_eqaltera(self, result_type: Id, a: Id, ma: int, b: Id, mb: int) -> Id:
        return self.instruction(5854, result_type, a, ma, b, mb)

    def arbitrary_float_recip_altera(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5855, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_r_sqrt_altera(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5856, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_cbrt_altera(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5857, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_hypot_altera(self, result_type: Id, a: Id, ma: int, b: Id, mb: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5858, result_type, a, ma, b, mb, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_sqrt_altera(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5859, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_log_intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5860, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_log2intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5861, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_log10intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5862, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_log1p_intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5863, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_exp_intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5864, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_exp2intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5865, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_exp10intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5866, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_expm1intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5867, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_sin_intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5868, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_cos_intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5869, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_sin_cos_intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5870, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_sin_pi_intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5871, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_cos_pi_intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5872, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_a_sin_intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5873, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_a_sin_pi_intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5874, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_a_cos_intel(self, result_type: Id, a: Id, m1: int, mout: int, enable_subnormals: int, rounding_mode: int, rounding_accuracy: int) -> Id:
        return self.instruction(5875, result_type, a, m1, mout, enable_subnormals, rounding_mode, rounding_accuracy)

    def arbitrary_float_a_cos_pi_intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5876, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_a_tan_intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5877, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_a_tan_pi_intel(self, result_type: Id, a: Id, ma: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5878, result_type, a, ma, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_a_tan2intel(self, result_type: Id, a: Id, ma: int, b: Id, mb: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5879, result_type, a, ma, b, mb, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_pow_intel(self, result_type: Id, a: Id, ma: int, b: Id, mb: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5880, result_type, a, ma, b, mb, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_pow_rintel(self, result_type: Id, a: Id, ma: int, b: Id, mb: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5881, result_type, a, ma, b, mb, mresult, subnormal, rounding, accuracy)

    def arbitrary_float_pow_nintel(self, result_type: Id, a: Id, ma: int, b: Id, sign_of_b: int, mresult: int, subnormal: int, rounding: int, accuracy: int) -> Id:
        return self.instruction(5882, result_type, a, ma, b, sign_of_b, mresult, subnormal, rounding, accuracy)

    def loop_control_intel(self, *loop_control_parameters: int) -> None:
        self.instruction(5887, *loop_control_parameters)

    def alias_domain_decl_intel(self, name: Id | None = None) -> Id:
        return self.instruction(5911, name)

    def alias_scope_decl_intel(self, alias_domain: Id, name: Id | None = None) -> Id:
        return self.instruction(5912, alias_domain, name)

    def alias_scope_list_decl_intel(self, *alias_scope_1: Id) -> Id:
        return self.instruction(5913, *alias_scope_1)

    def fixed_sqrt_altera(self, result_type: Id, input: Id, s: int, i: int, r_i: int, q: int, o: int) -> Id:
        return self.instruction(5923, result_type, input, s, i, r_i, q, o)

    def fixed_recip_altera(self, result_type: Id, input: Id, s: int, i: int, r_i: int, q: int, o: int) -> Id:
        return self.instruction(5924, result_type, input, s, i, r_i, q, o)

    def fixed_rsqrt_altera(self, result_type: Id, input: Id, s: int, i: int, r_i: int, q: int, o: int) -> Id:
        return self.instruction(5925, result_type, input, s, i, r_i, q, o)

    def fixed_sin_altera(self, result_type: Id, input: Id, s: int, i: int, r_i: int, q: int, o: int) -> Id:
        return self.instruction(5926, result_type, input, s, i, r_i, q, o)

    def fixed_cos_altera(self, result_type: Id, input: Id, s: int, i: int, r_i: int, q: int, o: int) -> Id:
        return self.instruction(5927, result_type, input, s, i, r_i, q, o)

    def fixed_sin_cos_altera(self, result_type: Id, input: Id, s: int, i: int, r_i: int, q: int, o: int) -> Id:
        return self.instruction(5928, result_type, input, s, i, r_i, q, o)

    def fixed_sin_pi_altera(self, result_type: Id, input: Id, s: int, i: int, r_i: int, q: int, o: int) -> Id:
        return self.instruction(5929, result_type, input, s, i, r_i, q, o)

    def fixed_cos_pi_altera(self, result_type: Id, input: Id, s: int, i: int, r_i: int, q: int, o: int) -> Id:
        return self.instruction(5930, result_type, input, s, i, r_i, q, o)

    def fixed_sin_cos_pi_altera(self, result_type: Id, input: Id, s: int, i: int, r_i: int, q: int, o: int) -> Id:
        return self.instruction(5931, result_type, input, s, i, r_i, q, o)

    def fixed_log_altera(self, result_type: Id, input: Id, s: int, i: int, r_i: int, q: int, o: int) -> Id:
        return self.instruction(5932, result_type, input, s, i, r_i, q, o)

    def fixed_exp_altera(self, result_type: Id, input: Id, s: int, i: int, r_i: int, q: int, o: int) -> Id:
        return self.instruction(5933, result_type, input, s, i, r_i, q, o)

    def ptr_cast_to_cross_workgroup_altera(self, result_type: Id, pointer: Id) -> Id:
        return self.instruction(5934, result_type, pointer)

    def cross_workgroup_cast_to_ptr_altera(self, result_type: Id, pointer: Id) -> Id:
        return self.instruction(5938, result_type, pointer)

    def read_pipe_blocking_altera(self, result_type: Id, packet_size: Id, packet_alignment: Id) -> Id:
        return self.instruction(5946, result_type, packet_size, packet_alignment)

    def write_pipe_blocking_altera(self, result_type: Id, packet_size: Id, packet_alignment: Id) -> Id:
        return self.instruction(5947, result_type, packet_size, packet_alignment)

    def fpga_reg_altera(self, result_type: Id, input: Id) -> Id:
        return self.instruction(5949, result_type, input)

    def ray_query_get_ray_t_min_khr(self, result_type: Id, ray_query: Id) -> Id:
        return self.instruction(6016, result_type, ray_query)

    def ray_query_get_ray_flags_khr(self, result_type: Id, ray_query: Id) -> Id:
        return self.instruction(6017, result_type, ray_query)

    def ray_query_get_intersection_tkhr(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(6018, result_type, ray_query, intersection)

    def ray_query_get_intersection_instance_custom_index_khr(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(6019, result_type, ray_query, intersection)

    def ray_query_get_intersection_instance_id_khr(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(6020, result_type, ray_query, intersection)

    def ray_query_get_intersection_instance_shader_binding_table_record_offset_khr(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(6021, result_type, ray_query, intersection)

    def ray_query_get_intersection_geometry_index_khr(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(6022, result_type, ray_query, intersection)

    def ray_query_get_intersection_primitive_index_khr(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(6023, result_type, ray_query, intersection)

    def ray_query_get_intersection_barycentrics_khr(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(6024, result_type, ray_query, intersection)

    def ray_query_get_intersection_front_face_khr(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(6025, result_type, ray_query, intersection)

    def ray_query_get_intersection_candidate_aabb_opaque_khr(self, result_type: Id, ray_query: Id) -> Id:
        return self.instruction(6026, result_type, ray_query)

    def ray_query_get_intersection_object_ray_direction_khr(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(6027, result_type, ray_query, intersection)

    def ray_query_get_intersection_object_ray_origin_khr(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(6028, result_type, ray_query, intersection)

    def ray_query_get_world_ray_direction_khr(self, result_type: Id, ray_query: Id) -> Id:
        return self.instruction(6029, result_type, ray_query)

    def ray_query_get_world_ray_origin_khr(self, result_type: Id, ray_query: Id) -> Id:
        return self.instruction(6030, result_type, ray_query)

    def ray_query_get_intersection_object_to_world_khr(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(6031, result_type, ray_query, intersection)

    def ray_query_get_intersection_world_to_object_khr(self, result_type: Id, ray_query: Id, intersection: Id) -> Id:
        return self.instruction(6032, result_type, ray_query, intersection)

    def atomic_f_add_ext(self, result_type: Id, pointer: Id, memory: Id | int, semantics: Id | int, value: Id) -> Id:
        return self.instruction(6035, result_type, pointer, memory, semantics, value)

    def type_buffer_surface_intel(self, access_qualifier: int) -> Id:
        return self.instruction(6086, access_qualifier)

    def type_struct_continued_intel(self, *member_0_type: Id) -> None:
        self.instruction(6090, *member_0_type)

    def constant_composite_continued_intel(self, *constituents: Id) -> None:
        self.instruction(6091, *constituents)

    def spec_constant_composite_continued_intel(self, *constituents: Id) -> None:
        self.instruction(6092, *constituents)

    def composite_construct_continued_intel(self, result_type: Id, *constituents: Id) -> Id:
        return self.instruction(6096, result_type, *constituents)

    def convert_f_to_bf16intel(self, result_type: Id, float_value: Id) -> Id:
        return self.instruction(6116, result_type, float_value)

    def convert_bf16_to_fintel(self, result_type: Id, b_float16_value: Id) -> Id:
        return self.instruction(6117, result_type, b_float16_value)

    def control_barrier_arrive_intel(self, execution: Id | int, memory: Id | int, semantics: Id | int) -> None:
        self.instruction(6142, execution, memory, semantics)

    def control_barrier_wait_intel(self, execution: Id | int, memory: Id | int, semantics: Id | int) -> None:
        self.instruction(6143, execution, memory, semantics)

    def arithmetic_fence_ext(self, result_type: Id, target: Id) -> Id:
        return self.instruction(6145, result_type, target)

    def task_sequence_create_altera(self, result_type: Id, function: Id, pipelined: int, use_stall_enable_clusters: int, get_capacity: int, async_capacity: int) -> Id:
        return self.instruction(6163, result_type, function, pipelined, use_stall_enable_clusters, get_capacity, async_capacity)

    def task_sequence_async_altera(self, sequence: Id, *arguments: Id) -> None:
        self.instruction(6164, sequence, *arguments)

    def task_sequence_get_altera(self, result_type: Id, sequence: Id) -> Id:
        return self.instruction(6165, result_type, sequence)

    def task_sequence_release_altera(self, sequence: Id) -> None:
        self.instruction(6166, sequence)

    def type_task_sequence_altera(self) -> Id:
        return self.instruction(6199)

    def subgroup_block_prefetch_intel(self, ptr: Id, num_bytes: Id, memory_access: int | None = None, *rest: int | float | str) -> None:
        self.instruction(6221, ptr, num_bytes, memory_access, *rest)

    def subgroup2d_block_load_intel(self, element_size: Id, block_width: Id, block_height: Id, block_count: Id, src_base_pointer: Id, memory_width: Id, memory_height: Id, memory_pitch: Id, coordinate: Id, dst_pointer: Id) -> None:
        self.instruction(6231, element_size, block_width, block_height, block_count, src_base_pointer, memory_width, memory_height, memory_pitch, coordinate, dst_pointer)

    def subgroup2d_block_load_transform_intel(self, element_size: Id, block_width: Id, block_height: Id, block_count: Id, src_base_pointer: Id, memory_width: Id, memory_height: Id, memory_pitch: Id, coordinate: Id, dst_pointer: Id) -> None:
        self.instruction(6232, element_size, block_width, block_height, block_count, src_base_pointer, memory_width, memory_height, memory_pitch, coordinate, dst_pointer)

    def subgroup2d_block_load_transpose_intel(self, element_size: Id, block_width: Id, block_height: Id, block_count: Id, src_base_pointer: Id, memory_width: Id, memory_height: Id, memory_pitch: Id, coordinate: Id, dst_pointer: Id) -> None:
        self.instruction(6233, element_size, block_width, block_height, block_count, src_base_pointer, memory_width, memory_height, memory_pitch, coordinate, dst_pointer)

    def subgroup2d_block_prefetch_intel(self, element_size: Id, block_width: Id, block_height: Id, block_count: Id, src_base_pointer: Id, memory_width: Id, memory_height: Id, memory_pitch: Id, coordinate: Id) -> None:
        self.instruction(6234, element_size, block_width, block_height, block_count, src_base_pointer, memory_width, memory_height, memory_pitch, coordinate)

    def subgroup2d_block_store_intel(self, element_size: Id, block_width: Id, block_height: Id, block_count: Id, src_pointer: Id, dst_base_pointer: Id, memory_width: Id, memory_height: Id, memory_pitch: Id, coordinate: Id) -> None:
        self.instruction(6235, element_size, block_width, block_height, block_count, src_pointer, dst_base_pointer, memory_width, memory_height, memory_pitch, coordinate)

    def subgroup_matrix_multiply_accumulate_intel(self, result_type: Id, k_dim: Id, matrix_a: Id, matrix_b: Id, matrix_c: Id, matrix_multiply_accumulate_operands: int | None = None) -> Id:
        return self.instruction(6237, result_type, k_dim, matrix_a, matrix_b, matrix_c, matrix_multiply_accumulate_operands)

    def bitwise_function_intel(self, result_type: Id, a: Id, b: Id, c: Id, lut_index: Id) -> Id:
        return self.instruction(6242, result_type, a, b, c, lut_index)

    def untyped_variable_length_array_intel(self, result_type: Id, element_type: Id, length: Id) -> Id:
        return self.instruction(6244, result_type, element_type, length)

    def conditional_extension_intel(self, condition: Id, name: str) -> None:
        self.instruction(6248, condition, name)

    def conditional_entry_point_intel(self, condition: Id, execution_model: int, entry_point: Id, name: str, *interface: Id) -> None:
        self.instruction(6249, condition, execution_model, entry_point, name, *interface)

    def conditional_capability_intel(self, condition: Id, capability: int) -> None:
        self.instruction(6250, condition, capability)

    def spec_constant_target_intel(self, result_type: Id, target: int, *features: int) -> Id:
        return self.instruction(6251, result_type, target, *features)

    def spec_constant_architecture_intel(self, result_type: Id, category: int, family: int, opcode: int, architecture: int) -> Id:
        return self.instruction(6252, result_type, category, family, opcode, architecture)

    def spec_constant_capabilities_intel(self, result_type: Id, *capabilities: int) -> Id:
        return self.instruction(6253, result_type, *capabilities)

    def conditional_copy_object_intel(self, result_type: Id, *condition_0: Id) -> Id:
        return self.instruction(6254, result_type, *condition_0)

    def group_i_mul_khr(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(6401, result_type, execution, operation, x)

    def group_f_mul_khr(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(6402, result_type, execution, operation, x)

    def group_bitwise_and_khr(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(6403, result_type, execution, operation, x)

    def group_bitwise_or_khr(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(6404, result_type, execution, operation, x)

    def group_bitwise_xor_khr(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(6405, result_type, execution, operation, x)

    def group_logical_and_khr(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(6406, result_type, execution, operation, x)

    def group_logical_or_khr(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(6407, result_type, execution, operation, x)

    def group_logical_xor_khr(self, result_type: Id, execution: Id | int, operation: int, x: Id) -> Id:
        return self.instruction(6408, result_type, execution, operation, x)

    def round_f_to_tf32intel(self, result_type: Id, float_value: Id) -> Id:
        return self.instruction(6426, result_type, float_value)

    def masked_gather_intel(self, result_type: Id, ptr_vector: Id, alignment: int, mask: Id, fill_empty: Id) -> Id:
        return self.instruction(6428, result_type, ptr_vector, alignment, mask, fill_empty)

    def masked_scatter_intel(self, input_vector: Id, ptr_vector: Id, alignment: int, mask: Id) -> None:
        self.instruction(6429, input_vector, ptr_vector, alignment, mask)

    def convert_handle_to_image_intel(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(6529, result_type, operand)

    def convert_handle_to_sampler_intel(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(6530, result_type, operand)

    def convert_handle_to_sampled_image_intel(self, result_type: Id, operand: Id) -> Id:
        return self.instruction(6531, result_type, operand)

    def f_dot2_mix_acc32valve(self, result_type: Id, vector_1: Id, vector_2: Id, accumulator: Id) -> Id:
        return self.instruction(6916, result_type, vector_1, vector_2, accumulator)

    def f_dot2_mix_acc16valve(self, result_type: Id, vector_1: Id, vector_2: Id, accumulator: Id) -> Id:
        return self.instruction(6917, result_type, vector_1, vector_2, accumulator)

    def f_dot4_mix_acc32valve(self, result_type: Id, vector_1: Id, vector_2: Id, accumulator: Id) -> Id:
        return self.instruction(6918, result_type, vector_1, vector_2, accumulator)

    def cl_acos(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 0, result_type, x)

    def cl_acosh(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 1, result_type, x)

    def cl_acospi(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 2, result_type, x)

    def cl_asin(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 3, result_type, x)

    def cl_asinh(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 4, result_type, x)

    def cl_asinpi(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 5, result_type, x)

    def cl_atan(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 6, result_type, x)

    def cl_atan2(self, result_type: Id, y: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 7, result_type, y, x)

    def cl_atanh(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 8, result_type, x)

    def cl_atanpi(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 9, result_type, x)

    def cl_atan2pi(self, result_type: Id, y: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 10, result_type, y, x)

    def cl_cbrt(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 11, result_type, x)

    def cl_ceil(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 12, result_type, x)

    def cl_copysign(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 13, result_type, x, y)

    def cl_cos(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 14, result_type, x)

    def cl_cosh(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 15, result_type, x)

    def cl_cospi(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 16, result_type, x)

    def cl_erfc(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 17, result_type, x)

    def cl_erf(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 18, result_type, x)

    def cl_exp(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 19, result_type, x)

    def cl_exp2(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 20, result_type, x)

    def cl_exp10(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 21, result_type, x)

    def cl_expm1(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 22, result_type, x)

    def cl_fabs(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 23, result_type, x)

    def cl_fdim(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 24, result_type, x, y)

    def cl_floor(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 25, result_type, x)

    def cl_fma(self, result_type: Id, a: Id, b: Id, c: Id) -> Id:
        return self.extended("OpenCL.std", 26, result_type, a, b, c)

    def cl_fmax(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 27, result_type, x, y)

    def cl_fmin(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 28, result_type, x, y)

    def cl_fmod(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 29, result_type, x, y)

    def cl_fract(self, result_type: Id, x: Id, ptr: Id) -> Id:
        return self.extended("OpenCL.std", 30, result_type, x, ptr)

    def cl_frexp(self, result_type: Id, x: Id, exp: Id) -> Id:
        return self.extended("OpenCL.std", 31, result_type, x, exp)

    def cl_hypot(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 32, result_type, x, y)

    def cl_ilogb(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 33, result_type, x)

    def cl_ldexp(self, result_type: Id, x: Id, k: Id) -> Id:
        return self.extended("OpenCL.std", 34, result_type, x, k)

    def cl_lgamma(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 35, result_type, x)

    def cl_lgamma_r(self, result_type: Id, x: Id, signp: Id) -> Id:
        return self.extended("OpenCL.std", 36, result_type, x, signp)

    def cl_log(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 37, result_type, x)

    def cl_log2(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 38, result_type, x)

    def cl_log10(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 39, result_type, x)

    def cl_log1p(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 40, result_type, x)

    def cl_logb(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 41, result_type, x)

    def cl_mad(self, result_type: Id, a: Id, b: Id, c: Id) -> Id:
        return self.extended("OpenCL.std", 42, result_type, a, b, c)

    def cl_maxmag(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 43, result_type, x, y)

    def cl_minmag(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 44, result_type, x, y)

    def cl_modf(self, result_type: Id, x: Id, iptr: Id) -> Id:
        return self.extended("OpenCL.std", 45, result_type, x, iptr)

    def cl_nan(self, result_type: Id, nancode: Id) -> Id:
        return self.extended("OpenCL.std", 46, result_type, nancode)

    def cl_nextafter(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 47, result_type, x, y)

    def cl_pow(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 48, result_type, x, y)

    def cl_pown(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 49, result_type, x, y)

    def cl_powr(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 50, result_type, x, y)

    def cl_remainder(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 51, result_type, x, y)

    def cl_remquo(self, result_type: Id, x: Id, y: Id, quo: Id) -> Id:
        return self.extended("OpenCL.std", 52, result_type, x, y, quo)

    def cl_rint(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 53, result_type, x)

    def cl_rootn(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 54, result_type, x, y)

    def cl_round(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 55, result_type, x)

    def cl_rsqrt(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 56, result_type, x)

    def cl_sin(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 57, result_type, x)

    def cl_sincos(self, result_type: Id, x: Id, cosval: Id) -> Id:
        return self.extended("OpenCL.std", 58, result_type, x, cosval)

    def cl_sinh(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 59, result_type, x)

    def cl_sinpi(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 60, result_type, x)

    def cl_sqrt(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 61, result_type, x)

    def cl_tan(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 62, result_type, x)

    def cl_tanh(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 63, result_type, x)

    def cl_tanpi(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 64, result_type, x)

    def cl_tgamma(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 65, result_type, x)

    def cl_trunc(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 66, result_type, x)

    def cl_half_cos(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 67, result_type, x)

    def cl_half_divide(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 68, result_type, x, y)

    def cl_half_exp(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 69, result_type, x)

    def cl_half_exp2(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 70, result_type, x)

    def cl_half_exp10(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 71, result_type, x)

    def cl_half_log(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 72, result_type, x)

    def cl_half_log2(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 73, result_type, x)

    def cl_half_log10(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 74, result_type, x)

    def cl_half_powr(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 75, result_type, x, y)

    def cl_half_recip(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 76, result_type, x)

    def cl_half_rsqrt(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 77, result_type, x)

    def cl_half_sin(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 78, result_type, x)

    def cl_half_sqrt(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 79, result_type, x)

    def cl_half_tan(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 80, result_type, x)

    def cl_native_cos(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 81, result_type, x)

    def cl_native_divide(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 82, result_type, x, y)

    def cl_native_exp(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 83, result_type, x)

    def cl_native_exp2(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 84, result_type, x)

    def cl_native_exp10(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 85, result_type, x)

    def cl_native_log(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 86, result_type, x)

    def cl_native_log2(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 87, result_type, x)

    def cl_native_log10(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 88, result_type, x)

    def cl_native_powr(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 89, result_type, x, y)

    def cl_native_recip(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 90, result_type, x)

    def cl_native_rsqrt(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 91, result_type, x)

    def cl_native_sin(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 92, result_type, x)

    def cl_native_sqrt(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 93, result_type, x)

    def cl_native_tan(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 94, result_type, x)

    def cl_fclamp(self, result_type: Id, x: Id, minval: Id, maxval: Id) -> Id:
        return self.extended("OpenCL.std", 95, result_type, x, minval, maxval)

    def cl_degrees(self, result_type: Id, radians: Id) -> Id:
        return self.extended("OpenCL.std", 96, result_type, radians)

    def cl_fmax_common(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 97, result_type, x, y)

    def cl_fmin_common(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 98, result_type, x, y)

    def cl_mix(self, result_type: Id, x: Id, y: Id, a: Id) -> Id:
        return self.extended("OpenCL.std", 99, result_type, x, y, a)

    def cl_radians(self, result_type: Id, degrees: Id) -> Id:
        return self.extended("OpenCL.std", 100, result_type, degrees)

    def cl_step(self, result_type: Id, edge: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 101, result_type, edge, x)

    def cl_smoothstep(self, result_type: Id, edge0: Id, edge1: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 102, result_type, edge0, edge1, x)

    def cl_sign(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 103, result_type, x)

    def cl_cross(self, result_type: Id, p0: Id, p1: Id) -> Id:
        return self.extended("OpenCL.std", 104, result_type, p0, p1)

    def cl_distance(self, result_type: Id, p0: Id, p1: Id) -> Id:
        return self.extended("OpenCL.std", 105, result_type, p0, p1)

    def cl_length(self, result_type: Id, p: Id) -> Id:
        return self.extended("OpenCL.std", 106, result_type, p)

    def cl_normalize(self, result_type: Id, p: Id) -> Id:
        return self.extended("OpenCL.std", 107, result_type, p)

    def cl_fast_distance(self, result_type: Id, p0: Id, p1: Id) -> Id:
        return self.extended("OpenCL.std", 108, result_type, p0, p1)

    def cl_fast_length(self, result_type: Id, p: Id) -> Id:
        return self.extended("OpenCL.std", 109, result_type, p)

    def cl_fast_normalize(self, result_type: Id, p: Id) -> Id:
        return self.extended("OpenCL.std", 110, result_type, p)

    def cl_s_abs(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 141, result_type, x)

    def cl_s_abs_diff(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 142, result_type, x, y)

    def cl_s_add_sat(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 143, result_type, x, y)

    def cl_u_add_sat(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 144, result_type, x, y)

    def cl_s_hadd(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 145, result_type, x, y)

    def cl_u_hadd(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 146, result_type, x, y)

    def cl_s_rhadd(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 147, result_type, x, y)

    def cl_u_rhadd(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 148, result_type, x, y)

    def cl_s_clamp(self, result_type: Id, x: Id, minval: Id, maxval: Id) -> Id:
        return self.extended("OpenCL.std", 149, result_type, x, minval, maxval)

    def cl_u_clamp(self, result_type: Id, x: Id, minval: Id, maxval: Id) -> Id:
        return self.extended("OpenCL.std", 150, result_type, x, minval, maxval)

    def cl_clz(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 151, result_type, x)

    def cl_ctz(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 152, result_type, x)

    def cl_s_mad_hi(self, result_type: Id, a: Id, b: Id, c: Id) -> Id:
        return self.extended("OpenCL.std", 153, result_type, a, b, c)

    def cl_u_mad_sat(self, result_type: Id, x: Id, y: Id, z: Id) -> Id:
        return self.extended("OpenCL.std", 154, result_type, x, y, z)

    def cl_s_mad_sat(self, result_type: Id, x: Id, y: Id, z: Id) -> Id:
        return self.extended("OpenCL.std", 155, result_type, x, y, z)

    def cl_s_max(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 156, result_type, x, y)

    def cl_u_max(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 157, result_type, x, y)

    def cl_s_min(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 158, result_type, x, y)

    def cl_u_min(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 159, result_type, x, y)

    def cl_s_mul_hi(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 160, result_type, x, y)

    def cl_rotate(self, result_type: Id, v: Id, i: Id) -> Id:
        return self.extended("OpenCL.std", 161, result_type, v, i)

    def cl_s_sub_sat(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 162, result_type, x, y)

    def cl_u_sub_sat(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 163, result_type, x, y)

    def cl_u_upsample(self, result_type: Id, hi: Id, lo: Id) -> Id:
        return self.extended("OpenCL.std", 164, result_type, hi, lo)

    def cl_s_upsample(self, result_type: Id, hi: Id, lo: Id) -> Id:
        return self.extended("OpenCL.std", 165, result_type, hi, lo)

    def cl_popcount(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 166, result_type, x)

    def cl_s_mad24(self, result_type: Id, x: Id, y: Id, z: Id) -> Id:
        return self.extended("OpenCL.std", 167, result_type, x, y, z)

    def cl_u_mad24(self, result_type: Id, x: Id, y: Id, z: Id) -> Id:
        return self.extended("OpenCL.std", 168, result_type, x, y, z)

    def cl_s_mul24(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 169, result_type, x, y)

    def cl_u_mul24(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 170, result_type, x, y)

    def cl_vloadn(self, result_type: Id, offset: Id, p: Id, n: int) -> Id:
        return self.extended("OpenCL.std", 171, result_type, offset, p, n)

    def cl_vstoren(self, result_type: Id, data: Id, offset: Id, p: Id) -> Id:
        return self.extended("OpenCL.std", 172, result_type, data, offset, p)

    def cl_vload_half(self, result_type: Id, offset: Id, p: Id) -> Id:
        return self.extended("OpenCL.std", 173, result_type, offset, p)

    def cl_vload_halfn(self, result_type: Id, offset: Id, p: Id, n: int) -> Id:
        return self.extended("OpenCL.std", 174, result_type, offset, p, n)

    def cl_vstore_half(self, result_type: Id, data: Id, offset: Id, p: Id) -> Id:
        return self.extended("OpenCL.std", 175, result_type, data, offset, p)

    def cl_vstore_half_r(self, result_type: Id, data: Id, offset: Id, p: Id, mode: int) -> Id:
        return self.extended("OpenCL.std", 176, result_type, data, offset, p, mode)

    def cl_vstore_halfn(self, result_type: Id, data: Id, offset: Id, p: Id) -> Id:
        return self.extended("OpenCL.std", 177, result_type, data, offset, p)

    def cl_vstore_halfn_r(self, result_type: Id, data: Id, offset: Id, p: Id, mode: int) -> Id:
        return self.extended("OpenCL.std", 178, result_type, data, offset, p, mode)

    def cl_vloada_halfn(self, result_type: Id, offset: Id, p: Id, n: int) -> Id:
        return self.extended("OpenCL.std", 179, result_type, offset, p, n)

    def cl_vstorea_halfn(self, result_type: Id, data: Id, offset: Id, p: Id) -> Id:
        return self.extended("OpenCL.std", 180, result_type, data, offset, p)

    def cl_vstorea_halfn_r(self, result_type: Id, data: Id, offset: Id, p: Id, mode: int) -> Id:
        return self.extended("OpenCL.std", 181, result_type, data, offset, p, mode)

    def cl_shuffle(self, result_type: Id, x: Id, shuffle_mask: Id) -> Id:
        return self.extended("OpenCL.std", 182, result_type, x, shuffle_mask)

    def cl_shuffle2(self, result_type: Id, x: Id, y: Id, shuffle_mask: Id) -> Id:
        return self.extended("OpenCL.std", 183, result_type, x, y, shuffle_mask)

    def cl_printf(self, result_type: Id, format: Id, *additional_arguments: Id) -> Id:
        return self.extended("OpenCL.std", 184, result_type, format, *additional_arguments)

    def cl_prefetch(self, result_type: Id, ptr: Id, num_elements: Id) -> Id:
        return self.extended("OpenCL.std", 185, result_type, ptr, num_elements)

    def cl_bitselect(self, result_type: Id, a: Id, b: Id, c: Id) -> Id:
        return self.extended("OpenCL.std", 186, result_type, a, b, c)

    def cl_select(self, result_type: Id, a: Id, b: Id, c: Id) -> Id:
        return self.extended("OpenCL.std", 187, result_type, a, b, c)

    def cl_u_abs(self, result_type: Id, x: Id) -> Id:
        return self.extended("OpenCL.std", 201, result_type, x)

    def cl_u_abs_diff(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 202, result_type, x, y)

    def cl_u_mul_hi(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("OpenCL.std", 203, result_type, x, y)

    def cl_u_mad_hi(self, result_type: Id, a: Id, b: Id, c: Id) -> Id:
        return self.extended("OpenCL.std", 204, result_type, a, b, c)

    def glsl_round(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 1, result_type, x)

    def glsl_round_even(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 2, result_type, x)

    def glsl_trunc(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 3, result_type, x)

    def glsl_f_abs(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 4, result_type, x)

    def glsl_s_abs(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 5, result_type, x)

    def glsl_f_sign(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 6, result_type, x)

    def glsl_s_sign(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 7, result_type, x)

    def glsl_floor(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 8, result_type, x)

    def glsl_ceil(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 9, result_type, x)

    def glsl_fract(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 10, result_type, x)

    def glsl_radians(self, result_type: Id, degrees: Id) -> Id:
        return self.extended("GLSL.std.450", 11, result_type, degrees)

    def glsl_degrees(self, result_type: Id, radians: Id) -> Id:
        return self.extended("GLSL.std.450", 12, result_type, radians)

    def glsl_sin(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 13, result_type, x)

    def glsl_cos(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 14, result_type, x)

    def glsl_tan(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 15, result_type, x)

    def glsl_asin(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 16, result_type, x)

    def glsl_acos(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 17, result_type, x)

    def glsl_atan(self, result_type: Id, y_over_x: Id) -> Id:
        return self.extended("GLSL.std.450", 18, result_type, y_over_x)

    def glsl_sinh(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 19, result_type, x)

    def glsl_cosh(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 20, result_type, x)

    def glsl_tanh(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 21, result_type, x)

    def glsl_asinh(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 22, result_type, x)

    def glsl_acosh(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 23, result_type, x)

    def glsl_atanh(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 24, result_type, x)

    def glsl_atan2(self, result_type: Id, y: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 25, result_type, y, x)

    def glsl_pow(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("GLSL.std.450", 26, result_type, x, y)

    def glsl_exp(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 27, result_type, x)

    def glsl_log(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 28, result_type, x)

    def glsl_exp2(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 29, result_type, x)

    def glsl_log2(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 30, result_type, x)

    def glsl_sqrt(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 31, result_type, x)

    def glsl_inverse_sqrt(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 32, result_type, x)

    def glsl_determinant(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 33, result_type, x)

    def glsl_matrix_inverse(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 34, result_type, x)

    def glsl_modf(self, result_type: Id, x: Id, i: Id) -> Id:
        return self.extended("GLSL.std.450", 35, result_type, x, i)

    def glsl_modf_struct(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 36, result_type, x)

    def glsl_f_min(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("GLSL.std.450", 37, result_type, x, y)

    def glsl_u_min(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("GLSL.std.450", 38, result_type, x, y)

    def glsl_s_min(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("GLSL.std.450", 39, result_type, x, y)

    def glsl_f_max(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("GLSL.std.450", 40, result_type, x, y)

    def glsl_u_max(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("GLSL.std.450", 41, result_type, x, y)

    def glsl_s_max(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("GLSL.std.450", 42, result_type, x, y)

    def glsl_f_clamp(self, result_type: Id, x: Id, min_val: Id, max_val: Id) -> Id:
        return self.extended("GLSL.std.450", 43, result_type, x, min_val, max_val)

    def glsl_u_clamp(self, result_type: Id, x: Id, min_val: Id, max_val: Id) -> Id:
        return self.extended("GLSL.std.450", 44, result_type, x, min_val, max_val)

    def glsl_s_clamp(self, result_type: Id, x: Id, min_val: Id, max_val: Id) -> Id:
        return self.extended("GLSL.std.450", 45, result_type, x, min_val, max_val)

    def glsl_f_mix(self, result_type: Id, x: Id, y: Id, a: Id) -> Id:
        return self.extended("GLSL.std.450", 46, result_type, x, y, a)

    def glsl_i_mix(self, result_type: Id, x: Id, y: Id, a: Id) -> Id:
        return self.extended("GLSL.std.450", 47, result_type, x, y, a)

    def glsl_step(self, result_type: Id, edge: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 48, result_type, edge, x)

    def glsl_smooth_step(self, result_type: Id, edge0: Id, edge1: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 49, result_type, edge0, edge1, x)

    def glsl_fma(self, result_type: Id, a: Id, b: Id, c: Id) -> Id:
        return self.extended("GLSL.std.450", 50, result_type, a, b, c)

    def glsl_frexp(self, result_type: Id, x: Id, exp: Id) -> Id:
        return self.extended("GLSL.std.450", 51, result_type, x, exp)

    def glsl_frexp_struct(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 52, result_type, x)

    def glsl_ldexp(self, result_type: Id, x: Id, exp: Id) -> Id:
        return self.extended("GLSL.std.450", 53, result_type, x, exp)

    def glsl_pack_snorm4x8(self, result_type: Id, v: Id) -> Id:
        return self.extended("GLSL.std.450", 54, result_type, v)

    def glsl_pack_unorm4x8(self, result_type: Id, v: Id) -> Id:
        return self.extended("GLSL.std.450", 55, result_type, v)

    def glsl_pack_snorm2x16(self, result_type: Id, v: Id) -> Id:
        return self.extended("GLSL.std.450", 56, result_type, v)

    def glsl_pack_unorm2x16(self, result_type: Id, v: Id) -> Id:
        return self.extended("GLSL.std.450", 57, result_type, v)

    def glsl_pack_half2x16(self, result_type: Id, v: Id) -> Id:
        return self.extended("GLSL.std.450", 58, result_type, v)

    def glsl_pack_double2x32(self, result_type: Id, v: Id) -> Id:
        return self.extended("GLSL.std.450", 59, result_type, v)

    def glsl_unpack_snorm2x16(self, result_type: Id, p: Id) -> Id:
        return self.extended("GLSL.std.450", 60, result_type, p)

    def glsl_unpack_unorm2x16(self, result_type: Id, p: Id) -> Id:
        return self.extended("GLSL.std.450", 61, result_type, p)

    def glsl_unpack_half2x16(self, result_type: Id, v: Id) -> Id:
        return self.extended("GLSL.std.450", 62, result_type, v)

    def glsl_unpack_snorm4x8(self, result_type: Id, p: Id) -> Id:
        return self.extended("GLSL.std.450", 63, result_type, p)

    def glsl_unpack_unorm4x8(self, result_type: Id, p: Id) -> Id:
        return self.extended("GLSL.std.450", 64, result_type, p)

    def glsl_unpack_double2x32(self, result_type: Id, v: Id) -> Id:
        return self.extended("GLSL.std.450", 65, result_type, v)

    def glsl_length(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 66, result_type, x)

    def glsl_distance(self, result_type: Id, p0: Id, p1: Id) -> Id:
        return self.extended("GLSL.std.450", 67, result_type, p0, p1)

    def glsl_cross(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("GLSL.std.450", 68, result_type, x, y)

    def glsl_normalize(self, result_type: Id, x: Id) -> Id:
        return self.extended("GLSL.std.450", 69, result_type, x)

    def glsl_face_forward(self, result_type: Id, n: Id, i: Id, nref: Id) -> Id:
        return self.extended("GLSL.std.450", 70, result_type, n, i, nref)

    def glsl_reflect(self, result_type: Id, i: Id, n: Id) -> Id:
        return self.extended("GLSL.std.450", 71, result_type, i, n)

    def glsl_refract(self, result_type: Id, i: Id, n: Id, eta: Id) -> Id:
        return self.extended("GLSL.std.450", 72, result_type, i, n, eta)

    def glsl_find_i_lsb(self, result_type: Id, value: Id) -> Id:
        return self.extended("GLSL.std.450", 73, result_type, value)

    def glsl_find_s_msb(self, result_type: Id, value: Id) -> Id:
        return self.extended("GLSL.std.450", 74, result_type, value)

    def glsl_find_u_msb(self, result_type: Id, value: Id) -> Id:
        return self.extended("GLSL.std.450", 75, result_type, value)

    def glsl_interpolate_at_centroid(self, result_type: Id, interpolant: Id) -> Id:
        return self.extended("GLSL.std.450", 76, result_type, interpolant)

    def glsl_interpolate_at_sample(self, result_type: Id, interpolant: Id, sample: Id) -> Id:
        return self.extended("GLSL.std.450", 77, result_type, interpolant, sample)

    def glsl_interpolate_at_offset(self, result_type: Id, interpolant: Id, offset: Id) -> Id:
        return self.extended("GLSL.std.450", 78, result_type, interpolant, offset)

    def glsl_n_min(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("GLSL.std.450", 79, result_type, x, y)

    def glsl_n_max(self, result_type: Id, x: Id, y: Id) -> Id:
        return self.extended("GLSL.std.450", 80, result_type, x, y)

    def glsl_n_clamp(self, result_type: Id, x: Id, min_val: Id, max_val: Id) -> Id:
        return self.extended("GLSL.std.450", 81, result_type, x, min_val, max_val)
