"""Integers of every width, against Python's."""

import random

import numpy as np
import pytest

from tests.frontends.llvm.programs import kernel

SLOT = 32  # Bytes for each number.


def expectations(width):
    """LLVM expressions of %a, %b (never 0 or -1) and %s (a valid shift), with their meanings."""
    top, type = 1 << width - 1, f"i{width}"

    def signed(value):
        return value - 2 * (value & top)

    def quotient(a, b):
        return abs(signed(a)) // abs(signed(b)) * (-1 if (a ^ b) & top else 1)

    def clamp(value):
        return max(-top, min(top - 1, value))

    def call(name, *operands):
        typed = ", ".join(text if " " in text else f"{type} {text}" for text in operands)
        return f"call {type} @llvm.{name}.{type}({typed})"

    table = {
        f"add {type} %a, %b": lambda a, b, s: a + b,
        f"sub {type} %a, %b": lambda a, b, s: a - b,
        f"mul {type} %a, %b": lambda a, b, s: a * b,
        f"xor {type} %a, -1": lambda a, b, s: ~a,
        f"shl {type} %a, %s": lambda a, b, s: a << s,
        f"lshr {type} %a, %s": lambda a, b, s: a >> s,
        f"ashr {type} %a, %s": lambda a, b, s: signed(a) >> s,
        f"ashr {type} %a, {width - 1}": lambda a, b, s: signed(a) >> width - 1,
        f"icmp slt {type} %a, %b": lambda a, b, s: signed(a) < signed(b),
        f"icmp uge {type} %a, %b": lambda a, b, s: a >= b,
        f"icmp eq {type} %a, %b": lambda a, b, s: a == b,
        f"sext {type} %a to i200": lambda a, b, s: signed(a),
        call("smax", "%a", "%b"): lambda a, b, s: max(a, b, key=signed),
        call("fshl", "%a", "%b", "%s"): lambda a, b, s: (a << width | b) << s >> width,
        call("fshr", "%a", "%a", "%s"): lambda a, b, s: (a << width | a) >> s,
    }
    if width > 1:
        table |= {
            f"udiv {type} %a, %b": lambda a, b, s: a // b,
            f"sdiv {type} %a, %b": lambda a, b, s: quotient(a, b),
            f"srem {type} %a, %b": lambda a, b, s: signed(a) - signed(b) * quotient(a, b),
            f"trunc {type} %a to i1": lambda a, b, s: a & 1,
        }
    if width <= 64:
        overflow = f"call {{{type}, i1}} @llvm.{{}}.with.overflow.{type}({type} %a, {type} %b)"
        table |= {
            call("abs", "%a", "i1 false"): lambda a, b, s: abs(signed(a)),
            call("ctpop", "%a"): lambda a, b, s: a.bit_count(),
            call("ctlz", "%a", "i1 false"): lambda a, b, s: width - a.bit_length(),
            call("cttz", "%a", "i1 false"): lambda a, b, s: (
                (a & -a).bit_length() - 1 if a else width
            ),
            call("bitreverse", "%a"): lambda a, b, s: int(f"{a:0{width}b}"[::-1], 2),
            call("sadd.sat", "%a", "%b"): lambda a, b, s: clamp(signed(a) + signed(b)),
            call("usub.sat", "%a", "%b"): lambda a, b, s: max(0, a - b),
            call("sshl.sat", "%a", "%s"): lambda a, b, s: clamp(signed(a) << s),
            overflow.replace("{}", "uadd"): lambda a, b, s: a + b >= 2 * top,
            overflow.replace("{}", "umul"): lambda a, b, s: a * b >= 2 * top,
            overflow.replace("{}", "ssub"): lambda a, b, s: not -top <= signed(a) - signed(b) < top,
            overflow.replace("{}", "smul"): lambda a, b, s: not -top <= signed(a) * signed(b) < top,
        }
    return table


def result_width(text, width):
    if text.startswith("icmp") or "overflow" in text:
        return 1
    return int(text.rpartition(" to i")[2]) if " to i" in text else width


@pytest.mark.parametrize("width", [1, 3, 24, 32, 33, 65, 128])
def test_arithmetic(device, width):
    table, type, lines = expectations(width), f"i{width}", []
    for index, name in enumerate("abs"):
        lines.append(
            f"%p{name} = getelementptr [3 x i256], ptr addrspace(1) %in, i64 %id, i64 {index}"
        )
        lines.append(f"%{name} = load {type}, ptr addrspace(1) %p{name}, align 8")
    for n, text in enumerate(table):
        if "overflow" in text:
            lines.append(f"%pair{n} = {text}")
        lines += [
            f"%r{n} = "
            + (f"extractvalue {{{type}, i1}} %pair{n}, 1" if "overflow" in text else text),
            f"%w{n} = zext i{result_width(text, width)} %r{n} to i256",
            f"%p{n} = getelementptr [{len(table)} x i256], ptr addrspace(1) %out, i64 %id, i64 {n}",
            f"store i256 %w{n}, ptr addrspace(1) %p{n}, align 8",
        ]
    generator, top = random.Random(width), 1 << width - 1
    numbers = [0, 1, top, top - 1, 2 * top - 1]
    numbers += [generator.getrandbits(generator.choice([width, width // 2 + 1])) for _ in range(7)]
    divisors = [b for b in numbers if width == 1 or b not in (0, 2 * top - 1)]
    rows = [(a, b, generator.randrange(width)) for a in numbers for b in divisors]
    given = b"".join(value.to_bytes(SLOT, "little") for row in rows for value in row)
    out = np.zeros((len(rows), len(table), SLOT), np.uint8)
    kernel("\n".join(lines))(np.frombuffer(given, np.uint8), out, grid=len(rows))
    for row, results in zip(rows, out, strict=True):
        for (text, meaning), result in zip(table.items(), results, strict=True):
            expected = meaning(*row) % 2 ** result_width(text, width)
            assert int.from_bytes(result.tobytes(), "little") == expected, (text, row)


def test_a_mask_of_32_lanes_becomes_an_integer(device):
    data = np.random.default_rng(0).integers(-128, 128, (5, 32), np.int8)
    out = np.zeros(5, np.uint32)
    kernel("""
        %p = getelementptr <32 x i8>, ptr addrspace(1) %in, i64 %id
        %v = load <32 x i8>, ptr addrspace(1) %p, align 1
        %negative = icmp slt <32 x i8> %v, zeroinitializer
        %mask = bitcast <32 x i1> %negative to i32
        %q = getelementptr i32, ptr addrspace(1) %out, i64 %id
        store i32 %mask, ptr addrspace(1) %q
    """)(data, out, grid=5)
    assert out.tobytes() == np.packbits(data < 0, bitorder="little").tobytes()


def test_an_odd_store_leaves_its_neighbours(device):
    out = np.full(12, 0xEE, np.uint8)
    kernel("""
        %v = load <3 x i16>, ptr addrspace(1) %in, align 2
        %whole = bitcast <3 x i16> %v to i48
        %swapped = call i48 @llvm.bswap.i48(i48 %whole)
        store i48 %swapped, ptr addrspace(1) %out, align 4
        %q = getelementptr i8, ptr addrspace(1) %out, i64 8
        store <6 x i4> <i4 1, i4 2, i4 3, i4 4, i4 5, i4 -1>, ptr addrspace(1) %q, align 1
    """)(np.arange(1, 9, dtype=np.uint8), out, grid=1)
    assert out.tolist() == [6, 5, 4, 3, 2, 1, 0xEE, 0xEE, 0x21, 0x43, 0xF5, 0xEE]


def test_a_switch_on_three_bits_whose_phi_lists_a_block_twice(device):
    out = np.zeros(16, np.int32)
    kernel("""
        %low = trunc i64 %id to i3
        switch i3 %low, label %other [i3 -1, label %end  i3 2, label %end]
        other:
        br label %end
        end:
        %r = phi i32 [7, %start], [7, %start], [9, %other]
        %q = getelementptr i32, ptr addrspace(1) %out, i64 %id
        store i32 %r, ptr addrspace(1) %q
    """, "ptr addrspace(1) %out")(out, grid=16)  # fmt: skip
    assert out.tolist() == [7 if index % 8 in (2, 7) else 9 for index in range(16)]
