"""GLSL's built-ins, run on `cpu`. The expected values follow the specification's formulas."""

import numpy as np

import spirula as sp


def evaluate(folder, expressions, x):
    """Each vec4 expression of `a` and `b`, which are the rows of x."""
    lines = "".join(f"results[{k}] = {text};\n" for k, text in enumerate(expressions))
    path = folder / "shader.comp"
    path.write_text(f"""#version 450
        layout(local_size_x = 1) in;
        layout(binding = 0) buffer Results {{ vec4 results[]; }};
        layout(binding = 1) buffer Inputs {{ vec4 a, b; }};
        void main() {{ vec4 whole; ivec4 exponent; uvec4 high, low; {lines} }}""")
    out = np.zeros((len(expressions), 4), np.float32)
    sp.load(path)["main"](out, x, grid=1, device="cpu")
    return out


def test_built_ins(tmp_path):
    x = np.array([[0.31, -0.6, 2.7, 1.0], [0.5, 0.1, -0.7, 0.5]], np.float32)
    a, b = x.astype(np.float64)
    k = 1 - 0.25 * (1 - (a @ b) ** 2)
    ramp = (a / 2).clip(0, 1)
    big = [int(v) for v in x.view(np.uint32)[0]]
    cases = {
        "reflect(a, b)": a - 2 * (a @ b) * b,
        "refract(a, b, 0.5)": 0.5 * a - (0.5 * (a @ b) + np.sqrt(k)) * b,
        "faceforward(a, a, b)": a if a @ b < 0 else -a,
        "normalize(a) * distance(a, b)": a / np.linalg.norm(a) * np.linalg.norm(a - b),
        "mod(a, b * 1.1)": a % (b * 1.1),
        "fract(a) + sign(b)": a % 1 + np.sign(b),
        "mix(a, b, 0.25) + step(a, b)": 0.75 * a + 0.25 * b + (b >= a),
        "smoothstep(0.0, 2.0, a)": ramp * ramp * (3 - 2 * ramp),
        "pow(abs(a), b) + inversesqrt(abs(b))": abs(a) ** b + abs(b) ** -0.5,
        "atan(a, b) + tan(a) + log2(abs(b))": np.arctan2(a, b) + np.tan(a) + np.log2(abs(b)),
        "modf(a, whole) * 2 + whole": 2 * np.modf(a)[0] + np.trunc(a),
        "ldexp(frexp(a, exponent), exponent + 1)": 2 * a,
        "unpackUnorm4x8(packUnorm4x8(a))": np.rint(a.clip(0, 1) * 255) / 255,
        "unpackSnorm4x8(packSnorm4x8(a))": np.rint(a.clip(-1, 1) * 127) / 127,
        "vec4(packUnorm2x16(vec2(a.w, 0)), packHalf2x16(vec2(b.x, 0)), 0, 0)": [65535, 14336, 0, 0],
        "unpackHalf2x16(0xC0003C00u).xyxy": [1, -2, 1, -2],
        "vec4(findLSB(floatBitsToUint(a)))": [(v & -v).bit_length() - 1 for v in big],
        "vec4(bitfieldInsert(ivec4(255), ivec4(a), 4, 2))": 207 + 16 * (a.astype(int) & 3),
        "(umulExtended(floatBitsToUint(a), uvec4(999), high, low), vec4(high))":
            [v * 999 >> 32 for v in big],
        "(uaddCarry(floatBitsToUint(a), uvec4(1u << 31), high), vec4(high))": a < 0,
    }  # fmt: skip
    for found, (text, expected) in zip(evaluate(tmp_path, cases, x), cases.items(), strict=True):
        np.testing.assert_allclose(found, expected, rtol=2e-6, atol=1e-6, err_msg=text)
