"""Random structured programs, each written in GLSL and evaluated in Python."""

import random

MASK = 0xFFFFFFFF
NAMES = "abc"


class Leave(Exception):
    """A break, continue or return on its way to what it leaves."""


def statements(generator, depth, jumps):
    return [statement(generator, depth, jumps) for _ in range(generator.randint(1, 3))]


def statement(generator, depth, jumps):
    kind = generator.choice(
        ("set", "jump", "if", "for", "do", "switch") if depth else ("set", "jump")
    )
    name, number = generator.choice(NAMES), generator.randint(2, 5)
    if kind == "set":
        return kind, name, number, generator.choice(NAMES)
    if kind == "jump":
        return kind, name, number, generator.choice(jumps)
    if kind == "if":
        return kind, name, number, [statements(generator, depth - 1, jumps) for _ in range(2)]
    if kind == "switch":
        labels = generator.sample([0, 1, 2, 3, None], generator.randint(1, 4))
        inner = (*jumps, "break")
        cases = [
            (at, statements(generator, depth - 1, inner), generator.random() < 0.5) for at in labels
        ]
        return kind, name, number, cases
    return kind, name, depth, statements(generator, depth - 1, (*jumps, "break", "continue") * 2)


def text(body):
    return " ".join(_text(*step) for step in body)


def _text(kind, name, number, rest):
    counter = f"i{number}"
    if kind == "set":
        return f"{name} = {name} * {number}u + ({rest} >> 1) + 1u;"
    if kind == "jump":
        return f"if ({name} % {number}u == 0u) {'return a ^ b' if rest == 'return' else rest};"
    if kind == "if":
        return f"if ({name} % {number}u == 1u) {{ {text(rest[0])} }} else {{ {text(rest[1])} }}"
    if kind == "for":
        return f"for (uint {counter} = 0; {counter} < 3; {counter}++, {name}++) {{ {text(rest)} }}"
    if kind == "do":
        return (
            f"{{ uint {counter} = 0; do {{ {text(rest)} }} while (++{counter} < ({name} & 3u)); }}"
        )
    cases = (
        f"{'default' if at is None else f'case {at}u'}: {text(body)} {'break;' * ends}"
        for at, body, ends in rest
    )
    return f"switch ({name} % {number}u) {{ {' '.join(cases)} }}"


def run(body, values):
    for kind, name, number, rest in body:
        if kind == "set":
            values[name] = values[name] * number + (values[rest] >> 1) + 1 & MASK
        elif kind == "jump" and values[name] % number == 0:
            raise Leave(rest)
        elif kind == "if":
            run(rest[values[name] % number != 1], values)
        elif kind == "switch":
            _switch(values[name] % number, rest, values)
        elif kind in ("for", "do"):
            _loop(kind, name, rest, values)


def _attempt(body, values, caught):
    try:
        run(body, values)
    except Leave as leave:
        if leave.args[0] not in caught:
            raise
        return leave.args[0]
    return None


def _switch(selector, cases, values):
    labels = [at for at, _, _ in cases]
    chosen = next((labels.index(at) for at in (selector, None) if at in labels), len(cases))
    for _, body, ends in cases[chosen:]:
        if _attempt(body, values, ("break",)) or ends:
            return


def _loop(kind, name, body, values):
    for count in range(1, 4):
        if _attempt(body, values, ("break", "continue")) == "break":
            return
        if kind == "for":
            values[name] = values[name] + 1 & MASK
        elif count >= values[name] & 3:
            return


def program(seed):
    """The source of a shader that maps each element of a buffer, and that map in Python."""
    body = statements(random.Random(seed), 3, ("return",))
    source = f"""layout(local_size_x = 32) in;
        layout(binding = 0) buffer Data {{ uint data[]; }};
        uint f(uint a) {{ uint b = a * 7u, c = 3u; {text(body)} return a + b * 3u + c * 5u; }}
        void main() {{ data[gl_GlobalInvocationID.x] = f(data[gl_GlobalInvocationID.x]); }}"""

    def evaluate(a):
        values = {"a": a, "b": a * 7 & MASK, "c": 3}
        if _attempt(body, values, ("return",)):
            return values["a"] ^ values["b"]
        return values["a"] + values["b"] * 3 + values["c"] * 5 & MASK

    return source, evaluate
