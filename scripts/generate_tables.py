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


def generate():
    core = read("spirv.core")
    files = {"op.py": opcodes(core), "enums.py": enumerations(core)}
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
