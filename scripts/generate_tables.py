"""Generates `spirula.spirv.tables` from Khronos's grammar files.

Usage: python scripts/generate_tables.py [--check]
"""

import json
import keyword
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GRAMMARS = ROOT / ".tools/vulkan/include/spirv/unified1"
TABLES = ROOT / "src/spirula/spirv/tables"
NOTICE = "Generated from Khronos's grammar by scripts/generate_tables.py."

# Instructions of these two sets share one number space with the core opcodes.
EXTENDED = {
    "cl": ("opencl.std.100", "OpenCL.std", 0x10000),
    "glsl": ("glsl.std.450", "GLSL.std.450", 0x20000),
}

# The name under which a module imports each extended instruction set, and its grammar file.
INSTRUCTION_SETS = {
    "GLSL.std.450": "glsl.std.450",
    "OpenCL.std": "opencl.std.100",
    "DebugInfo": "debuginfo",
    "OpenCL.DebugInfo.100": "opencl.debuginfo.100",
    "NonSemantic.Shader.DebugInfo": "nonsemantic.shader.debuginfo",
    "NonSemantic.ClspvReflection": "nonsemantic.clspvreflection",
    "NonSemantic.VkspReflection": "nonsemantic.vkspreflection",
    "NonSemantic.DebugBreak": "nonsemantic.debugbreak",
    "NonSemantic.DebugPrintf": "nonsemantic.debugprintf",
    "SPV_AMD_gcn_shader": "spv-amd-gcn-shader",
    "SPV_AMD_shader_ballot": "spv-amd-shader-ballot",
    "SPV_AMD_shader_explicit_vertex_parameter": "spv-amd-shader-explicit-vertex-parameter",
    "SPV_AMD_shader_trinary_minmax": "spv-amd-shader-trinary-minmax",
    "TOSA.001000.1": "tosa.001000.1",
    "Arm.MotionEngine.100": "arm.motion-engine.100",
}


def read(name):
    return json.loads((GRAMMARS / f"{name}.grammar.json").read_text())


def identifier(name, prefix=""):
    if name[0].isdigit():
        return prefix + name
    return name + "_" if keyword.iskeyword(name) else name


def spellings(entry, key):
    return [entry[key], *entry.get("aliases", [])]


def module(summary, lines):
    return "\n".join([f'"""{summary}\n\n{NOTICE}\n"""', "", *lines, ""])


def opcodes(core):
    lines = [
        f"{name[2:]} = {entry['opcode']}"
        for entry in core["instructions"]
        for name in spellings(entry, "opname")
    ]
    return module("Core opcodes.", lines)


def extended_opcodes(grammar, title, base):
    lines = [f"BASE = {base}"]
    lines += [
        f"{e['opname']} = {base + e['opcode']}" for e in read(f"extinst.{grammar}")["instructions"]
    ]
    return module(f"{title} instructions, each numbered from `BASE`.", lines)


def enumerations(core):
    lines = []
    for kind in core["operand_kinds"]:
        if "enumerants" in kind:
            lines += ["", f"class {kind['kind']}:"]
            for entry in kind["enumerants"]:
                lines += [
                    f"    {identifier(name, kind['kind'])} = {int(str(entry['value']), 0)}"
                    for name in spellings(entry, "enumerant")
                ]
            lines += [""] if kind["enumerants"] else ["    pass", ""]
    return module(
        "Operand enumerations, as plain integers because they import fastest.", lines[:-1]
    )


def number(enumerant):
    return int(str(enumerant["value"]), 0)


def enumerants(core):
    return {k["kind"]: k["enumerants"] for k in core["operand_kinds"] if "enumerants" in k}


def enumerated_operands(instruction, kinds):
    """The word index and kind of each enumerated operand whose place is fixed."""
    for index, operand in enumerate(instruction.get("operands", []), 1):
        kind = operand["kind"]
        if kind in kinds:
            yield index, kind
        if kind == "LiteralString" or any("parameters" in e for e in kinds.get(kind, ())):
            return


def requirements(core):
    kinds = enumerants(core)
    capabilities = {n: number(e) for e in kinds["Capability"] for n in spellings(e, "enumerant")}

    def need(entry):
        version = entry.get("version", "1.0")
        return (
            None if version == "None" else tuple(map(int, version.split("."))),
            tuple(capabilities[name] for name in entry.get("capabilities", ())),
            tuple(entry.get("extensions", ())),
        )

    tables = {"Op": {entry["opcode"]: need(entry) for entry in core["instructions"]}}
    tables |= {kind: {number(e): need(e) for e in entries} for kind, entries in kinds.items()}
    lines = [
        "# ruff: noqa: E501",
        "# fmt: off",
        "# The first version that has it, then the capabilities and extensions that give it.",
        "Need = tuple[tuple[int, int] | None, tuple[int, ...], tuple[str, ...]]",
        "",
        "NEEDS: dict[str, dict[int, Need]] = {",
    ]
    for kind, table in tables.items():
        rows = [f"        {key}: {row}," for key, row in table.items() if row != need({})]
        lines += [f"    {kind!r}: {{", *rows, "    },"]
    masks = tuple(k["kind"] for k in core["operand_kinds"] if k["category"] == "BitEnum")
    lines += ["}", "", f"MASKS = {masks}", ""]
    lines += ["ENUMERATED_OPERANDS: dict[int, tuple[tuple[int, str], ...]] = {"]
    for entry in core["instructions"]:
        if found := tuple(enumerated_operands(entry, kinds)):
            lines.append(f"    {entry['opcode']}: {found},")
    return module("What a module must declare to use each opcode and enumerant.", [*lines, "}"])


def operand_rows(operands):
    return [[o["kind"], o.get("quantifier", "")] for o in operands]


def syntax(grammar):
    """A grammar cut down to what reading and writing need, as JSON with one entry a line."""
    instructions = [
        [e["opcode"], spellings(e, "opname"), operand_rows(e.get("operands", []))]
        for e in grammar["instructions"]
    ]
    kinds = [
        [
            kind["kind"],
            kind["category"] == "BitEnum",
            [
                [number(e), spellings(e, "enumerant"), operand_rows(e.get("parameters", []))]
                for e in kind["enumerants"]
            ],
        ]
        for kind in grammar.get("operand_kinds", [])
        if "enumerants" in kind
    ]
    tables = (",\n".join(map(json.dumps, rows)) for rows in (instructions, kinds))
    return "[[\n{}\n], [\n{}\n]]\n".format(*tables)


def generate():
    core = read("spirv.core")
    files = {
        "op.py": opcodes(core),
        "enums.py": enumerations(core),
        "needs.py": requirements(core),
        "syntax/core.json": syntax(core),
    }
    for name, grammar in INSTRUCTION_SETS.items():
        files[f"syntax/{name}.json"] = syntax(read(f"extinst.{grammar}"))
    return files | {f"{name}.py": extended_opcodes(*entry) for name, entry in EXTENDED.items()}


def main():
    for name, text in generate().items():
        path = TABLES / name
        if "--check" not in sys.argv:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path} differs from the grammar: run scripts/generate_tables.py")


if __name__ == "__main__":
    main()
