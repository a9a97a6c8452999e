"""LLVM's instructions. Each takes the waves, the instruction and its operands' values."""

import operator

import numpy as np

from tests.wave_model import memory
from tests.wave_model.memory import APERTURES, BUFFER, CONSTANT32, FLAT, RESOURCE
from tests.wave_model.values import choose, dtype_of, from_bytes, signed, to_bytes, wrap

_NULL_OFFSET = 0xFFFFFFFF  # What a null flat pointer becomes in LDS or scratch.


def integer(function, is_signed=False):
    """The operation that applies a function to integers, and wraps its result."""

    def run(waves, it, *values):
        if is_signed:
            values = [signed(value, o.type) for value, o in zip(values, it.operands, strict=True)]
        elif it.type.scalar.bits == 1:
            values = [value.astype(np.uint8) for value in values]
        return wrap(function(*values), it.type)

    return run


def plain(function):
    return lambda waves, it, *values: function(*values)


def _division(function, is_signed):
    def run(waves, it, left, right):
        if (right[waves.mask] == 0).any():
            raise memory.Fault(f"{it.result} divides by zero")
        return integer(function, is_signed)(waves, it, left, np.where(right == 0, 1, right))

    return run


def _remainder(left, right):
    rest = left % right
    return np.where((rest != 0) & ((left < 0) != (right < 0)), rest - right, rest)


def _shift(function, is_signed=False):
    def run(waves, it, value, count):
        return integer(function, is_signed)(waves, it, value, count % it.type.scalar.bits)

    return run


_RELATIONS = {
    "eq": operator.eq, "ne": lambda a, b: (a < b) | (a > b),
    "lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge,
}  # fmt: skip


def compare_integers(predicate, type, left, right):
    if predicate[0] == "s":
        left, right = signed(left, type), signed(right, type)
    return _RELATIONS[predicate[-2:]](left, right)


def _compare_floats(waves, it, left, right):
    predicate, unordered = it.words[-1], np.isnan(left) | np.isnan(right)
    if predicate in ("ord", "uno"):
        return unordered == (predicate == "uno")
    holds = _RELATIONS[predicate[1:]](left, right)
    return holds | unordered if predicate[0] == "u" else holds


def _convert(waves, it, value):
    value = signed(value, it.operands[0].type) if it.opcode == "sitofp" else value
    return value.astype(dtype_of(it.type))


def _to_integer(waves, it, value):
    whole = value.astype(np.float64).astype(np.int64 if it.opcode == "fptosi" else np.uint64)
    return wrap(whole, it.type)


def _cast_space(waves, it, value):
    source, target = it.operands[0].type.scalar.space, it.type.scalar.space
    if source == RESOURCE and target == BUFFER:
        return value << 32
    if source in APERTURES:
        return np.where(value == _NULL_OFFSET, 0, value.astype(np.uint64) | APERTURES[source] << 32)
    if source == FLAT and target in APERTURES:
        return np.where(value == 0, _NULL_OFFSET, value).astype(np.uint32)
    if source == CONSTANT32:
        return value.astype(np.uint64) | waves.program.address_high << 32
    return wrap(value, it.type)


def _address(waves, it, base, *indices):
    type, offset = None, np.zeros(1, np.int64)
    for index, operand in zip(indices, it.operands[1:], strict=True):
        if type and type.kind == "struct":
            offset, type = offset + type.offset(int(index[0])), type.member(int(index[0]))
        else:
            type = type.member(0) if type else it.detail
            offset = offset + signed(index, operand.type).astype(np.int64) * type.size
    if it.type.space == BUFFER:  # The offset wraps without disturbing the descriptor.
        return base >> 32 << 32 | (base + offset.astype(object)) & 0xFFFFFFFF
    return base + offset.astype(base.dtype)


def _load(waves, it, pointers):
    space = it.operands[0].type.space
    return from_bytes(memory.read(waves, space, pointers, it.type.stored, it.alignment), it.type)


def _store(waves, it, value, pointers):
    memory.write(waves, it.operands[1].type.space, pointers, to_bytes(value, it.type), it.alignment)


# The change that each atomic makes, and whether it reads integers as signed.
_UPDATES = {
    "xchg": (lambda old, new: new, False), "add": (np.add, False), "sub": (np.subtract, False),
    "and": (np.bitwise_and, False), "or": (np.bitwise_or, False), "xor": (np.bitwise_xor, False),
    "umin": (np.minimum, False), "umax": (np.maximum, False),
    "min": (np.minimum, True), "max": (np.maximum, True),
    "fadd": (np.add, False), "fsub": (np.subtract, False),
    "fmin": (np.fmin, False), "fmax": (np.fmax, False),
}  # fmt: skip


def _atomic(waves, it, pointers, value):
    change, is_signed = _UPDATES[it.words[-1]]
    operand = signed(value, it.type) if is_signed else value
    space = it.operands[0].type.space
    return memory.update(waves, space, pointers, operand.dtype, change, operand).view(value.dtype)


def _compare_exchange(waves, it, pointers, expected, new):
    found = memory.compare_and_swap(waves, it.operands[0].type.space, pointers, expected, new)
    return found, found == expected


def _extract_value(waves, it, value):
    for index in it.detail:
        value = value[index]
    return value


def _replaced(whole, path, part):
    if not path:
        return part
    index = path[0]
    return (*whole[:index], _replaced(whole[index], path[1:], part), *whole[index + 1 :])


def _extract_element(waves, it, vector, index):
    return vector[np.arange(len(vector)), index.astype(np.int64) % vector.shape[1]]


def _insert_element(waves, it, vector, part, index):
    return np.where(np.arange(vector.shape[1]) == index[:, None], part[:, None], vector)


def _shuffle(waves, it, first, second, lanes):
    both = np.concatenate((first, second), axis=1)
    return both[:, lanes[0] % both.shape[1]]


OPERATIONS = {
    "add": integer(operator.add),
    "sub": integer(operator.sub),
    "mul": integer(operator.mul),
    "and": plain(operator.and_),
    "or": plain(operator.or_),
    "xor": plain(operator.xor),
    "udiv": _division(operator.floordiv, False),
    "urem": _division(operator.mod, False),
    "sdiv": _division(lambda left, right: (left - _remainder(left, right)) // right, True),
    "srem": _division(_remainder, True),
    "shl": _shift(operator.lshift),
    "lshr": _shift(operator.rshift),
    "ashr": _shift(operator.rshift, True),
    "fadd": plain(operator.add),
    "fsub": plain(operator.sub),
    "fmul": plain(operator.mul),
    "fdiv": plain(operator.truediv),
    "frem": plain(np.fmod),
    "fneg": plain(operator.neg),
    "freeze": plain(lambda value: value),
    "select": plain(choose),
    "icmp": lambda waves, it, *values: compare_integers(it.words[-1], it.type, *values),
    "fcmp": _compare_floats,
    **dict.fromkeys(("trunc", "zext", "ptrtoint", "inttoptr"), integer(lambda value: value)),
    "sext": integer(lambda value: value, True),
    **dict.fromkeys(("fptrunc", "fpext", "uitofp", "sitofp"), _convert),
    **dict.fromkeys(("fptosi", "fptoui"), _to_integer),
    "bitcast": lambda waves, it, value: from_bytes(to_bytes(value, it.operands[0].type), it.type),
    "addrspacecast": _cast_space,
    "getelementptr": _address,
    "alloca": lambda waves, it: np.full(waves.count, waves.program.frames[id(it)], np.uint32),
    "load": _load,
    "store": _store,
    "atomicrmw": _atomic,
    "cmpxchg": _compare_exchange,
    "fence": lambda waves, it: None,
    "extractvalue": _extract_value,
    "insertvalue": lambda waves, it, whole, part: _replaced(whole, it.detail, part),
    "extractelement": _extract_element,
    "insertelement": _insert_element,
    "shufflevector": _shuffle,
}
