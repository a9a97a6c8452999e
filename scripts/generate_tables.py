"""Generates `spirula.spirv.tables` from Khronos's grammar files.

Usage: python scripts/generate_tables.py [--check]
"""

import json
import keyword
import re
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

# `Builder` has its own methods for these.
BUILDER_METHODS = {
    "Capability", "Constant", "EntryPoint", "ExtInstImport", "Extension", "Function", "FunctionEnd",
    "FunctionParameter", "Label", "Line", "MemoryModel", "Phi", "SpecConstant", "String",
    "TypeForwardPointer", "Variable",
}  # fmt: skip
ANNOTATIONS = {
    "IdMemorySemantics": "Id | int",
    "IdScope": "Id | int",
    "LiteralFloat": "float",
    "LiteralString": "str",
    "PairIdRefIdRef": "tuple[Id, Id]",
    "PairIdRefLiteralInteger": "tuple[Id, int]",
    "PairLiteralIntegerIdRef": "tuple[int, Id]",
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


def snake_case(name):
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])", "_", name)
    return identifier("_".join(re.findall(r"[a-z0-9]+", name.lower())) or "operand", "operand_")


def method_parameters(operands, with_parameters):
    """Each parameter of an instruction's method: its name and what follows that."""
    taken = set()
    for operand in operands:
        kind, quantifier = operand["kind"], operand.get("quantifier")
        if kind == "IdResult":
            continue
        title = re.split(r"[,+\n]", operand.get("name") or kind.removeprefix("Id"))[0]
        name = snake_case(title.replace("<<", "").replace(">>", ""))
        while name in taken:
            name += "_"
        taken.add(name)
        annotation = ANNOTATIONS.get(kind, "Id" if kind.startswith("Id") else "int")
        if quantifier == "*":
            yield f"*{name}", f": {annotation}"
            return
        yield name, f": {annotation} | None = None" if quantifier else f": {annotation}"
        if kind in with_parameters:
            yield "*rest", ": int | float | str"
            return


def method(name, target, parameters, gives_result):
    declared = "".join(f", {parameter}{annotation}" for parameter, annotation in parameters)
    passed = "".join(f", {parameter}" for parameter, _ in parameters)
    return [
        "",
        f"    def {name}(self{declared}) -> {'Id' if gives_result else 'None'}:",
        f"        {'return ' * gives_result}self.{target}{passed})",
    ]


def methods(core):
    with_parameters = {
        kind
        for kind, entries in enumerants(core).items()
        if any("parameters" in e for e in entries)
    }
    with_parameters |= {"LiteralSpecConstantOpInteger", "LiteralExtInstInteger"}
    lines = [
        "# ruff: noqa: E501",
        "# fmt: off",
        "from spirula.spirv.handles import Id",
        "",
        "",
        "class Methods:",
        "    def instruction(self, opcode: int, *operands: object) -> Id:",
        "        raise NotImplementedError",
        "",
        "    def extended(self, name: str, number: int, result_type: Id, *operands: object) -> Id:",
        "        raise NotImplementedError",
    ]
    for entry in core["instructions"]:
        if entry["opname"][2:] not in BUILDER_METHODS:
            operands = entry.get("operands", [])
            parameters = list(method_parameters(operands, with_parameters))
            gives_result = {"kind": "IdResult"} in operands
            target = f"instruction({entry['opcode']}"
            lines += method(snake_case(entry["opname"][2:]), target, parameters, gives_result)
    for prefix, (grammar, title, _) in EXTENDED.items():
        for entry in read(f"extinst.{grammar}")["instructions"]:
            operands = [{"kind": "IdResultType"}, *entry["operands"]]
            name = f"{prefix}_{snake_case(entry['opname'])}".removesuffix("_")
            target = f'extended("{title}", {entry["opcode"]}'
            lines += method(name, target, list(method_parameters(operands, ())), True)
    return module("A method of `Builder` for each instruction.", lines)


def generate():
    core = read("spirv.core")
    files = {
        "op.py": opcodes(core),
        "enums.py": enumerations(core),
        "methods.py": methods(core),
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
