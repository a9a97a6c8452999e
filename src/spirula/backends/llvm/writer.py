"""Writes a flat module as LLVM IR text.

Rules speak in text: `name(value)` is `%7` or `1`, `typed(value)` is `i32 %7`, and `emit` appends a
line and names its result. Blocks come after those that dominate them, so only a phi can refer
forward; phis are filled in last. Blocks that nothing reaches are left out.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from spirula import ir
from spirula.backends.llvm import arithmetic, composites, control, data, memory
from spirula.backends.llvm.abi import ABI, Rule
from spirula.backends.llvm.spelling import identifier, is_internal, linkage, number
from spirula.errors import CompileError
from spirula.ir.graph import reverse_postorder
from spirula.spirv.tables.enums import FunctionControl

RULES: dict[int, Rule] = {**arithmetic.RULES, **composites.RULES, **memory.RULES, **control.RULES}

_SCALARS: dict[ir.Type, str] = {
    ir.void: "void", ir.boolean: "i1", ir.i8: "i8", ir.i16: "i16", ir.i32: "i32", ir.i64: "i64",
    ir.f16: "half", ir.f32: "float", ir.f64: "double",
}  # fmt: skip
_CONTROLS = {FunctionControl.Inline: "alwaysinline", FunctionControl.DontInline: "noinline"}
_OUTSIDE = ir.Block()  # The current block, while there is no function.


def write(module: ir.Module, abi: ABI) -> str:
    """The LLVM text of a module that `flatten` has been over."""
    return Writer(module, abi).text()


class Writer:
    """The state of one module's translation, and what rules build with."""

    def __init__(self, module: ir.Module, abi: ABI) -> None:
        self.module = module
        self.abi = abi
        self.rules = {**RULES, **abi.rules}
        self.names: dict[ir.Value, str] = {}
        self.labels: dict[ir.Block, str] = {}
        self.types = dict(_SCALARS)
        self.type_definitions: list[str] = []
        self.definitions: list[str] = []  # Whole top-level entities.
        self.declarations: dict[str, str] = {}
        self.lines: list[str] = []  # The function being written.
        self.label = ""  # The LLVM block being written.
        self.trailer = ""
        self.block = _OUTSIDE
        self.function = ir.Function("")
        self._nodes: dict[str, str] = {}
        self._node_definitions: list[str] = []
        self._taken: set[str] = set()
        self._count = 0
        self._prologue: list[str] = []
        self._hoisted: dict[ir.Value, str] = {}

    # Spelling.

    def type(self, type: ir.Type) -> str:
        text = self.types.get(type)
        if text is None:
            text = self.types[type] = self._spell_type(type)
        return text

    def _spell_type(self, type: ir.Type) -> str:
        if isinstance(type, ir.Pointer):
            space = self.abi.spaces.get(type.space, 0)
            return f"ptr addrspace({space})" if space else "ptr"
        if isinstance(type, ir.Vector):
            return f"<{type.count} x {self.type(type.element)}>"
        if isinstance(type, ir.Array | ir.Matrix):
            return f"[{type.member_count} x {self.type(type.member(0))}]"
        if isinstance(type, ir.Struct):
            members = "{" + ", ".join(map(self.type, type.members)) + "}"
            body = f"<{members}>" if type.packed else members
            if not self.abi.literal:
                return body
            name = self.unique("%", type.name or "struct")
            self.type_definitions.append(f"{name} = type {body}")
            return name
        return self.abi.opaque_type(self, type)

    def suffix(self, type: ir.Type) -> str:
        """A type as it stands in an intrinsic's name: `v8f32`, `p1`."""
        if isinstance(type, ir.Vector):
            return f"v{type.count}{self.suffix(type.element)}"
        if isinstance(type, ir.Pointer):
            return f"p{self.abi.spaces.get(type.space, 0)}"
        return "i1" if type is ir.boolean else repr(type)

    def name(self, value: ir.Value) -> str:
        text = self.names.get(value)
        if text is None:
            if isinstance(value, ir.Constant):
                text = self.names[value] = number(value)
            else:
                text = data.operand(self, value)
        return text

    def typed(self, value: ir.Value) -> str:
        type = value.type
        return (
            f"{self.types.get(type) or self.type(type)} {self.names.get(value) or self.name(value)}"
        )

    def unique(self, sigil: str, name: str) -> str:
        """A name for a symbol (`@`) or a type (`%`) that no other has."""
        text = sigil + identifier(name or "unnamed")
        while text in self._taken:
            self._count += 1
            text = sigil + identifier(f"{name or 'unnamed'}_{self._count}")
        self._taken.add(text)
        return text

    def node(self, body: str, distinct: bool = False) -> str:
        """The name of a metadata node. In a distinct one, `!self` is that name."""
        name = None if distinct else self._nodes.get(body)
        if name is None:
            name = f"!{len(self._node_definitions)}"
            if distinct:
                body = "distinct " + body.replace("!{!self", "!{" + name)
            self._nodes[body] = name
            self._node_definitions.append(f"{name} = {body}")
        return name

    # Building.

    def fresh(self) -> str:
        self._count += 1
        return f"%v{self._count}"

    def parameter(self, parameter: ir.Parameter, attributes: str = "") -> str:
        """Names a function's parameter, and gives its declaration."""
        name = self.names[parameter] = self.fresh()
        return " ".join(filter(None, (self.type(parameter.type), attributes, name)))

    def emit(self, text: str) -> str:
        """Appends an instruction that has a value, and gives the value's name."""
        self._count += 1
        name = f"%v{self._count}"
        self.lines.append(f"  {name} = {text}{self.trailer}")
        return name

    def do(self, text: str) -> None:
        """Appends an instruction that has no value."""
        self.lines.append(f"  {text}{self.trailer}")

    def start(self, label: str) -> None:
        """Starts an LLVM block, for a rule that branches. `label` comes from `fresh`."""
        self.label = label
        self.lines.append(f"{label[1:]}:")

    def hoisted(self, value: ir.Value, write: Callable[[], str]) -> str:
        """The name of a constant that takes instructions, written once at the function's start."""
        if self.block is _OUTSIDE:
            raise CompileError(f"a variable cannot start as a constant of type {value.type}")
        if value not in self._hoisted:
            body, self.lines = self.lines, self._prologue
            self._hoisted[value], self.lines = write(), body
        return self._hoisted[value]

    def value(self, type: ir.Type, name: str) -> ir.Value:
        """An IR value that stands for text, to pass where a helper wants a value."""
        value = ir.Parameter(type)
        self.names[value] = name
        return value

    def apply(
        self, opcode: int, type: ir.Type, *operands: ir.Value, immediates: tuple[object, ...] = ()
    ) -> ir.Value:
        """Writes an IR operation that is not in the function, as a step of a rule."""
        instruction = ir.Instruction(opcode, type, operands, immediates)
        self.names[instruction] = self.rules[opcode](self, instruction) or ""
        return instruction

    def call(self, callee: str, result: str, *arguments: tuple[str, str], flags: str = "") -> str:
        """Calls an external function or intrinsic, declared once. An argument is (type, name)."""
        if callee not in self.declarations:
            types = ", ".join([type for type, _ in arguments])
            self.declarations[callee] = f"declare {result} @{callee}({types})"
        listed = ", ".join([f"{type} {name}" for type, name in arguments])
        text = f"call {flags}{result} @{callee}({listed})"
        if result == "void":
            self.do(text)
            return ""
        return self.emit(text)

    def pair(self, value: ir.Value) -> tuple[str, str]:
        """A value as an argument of `call`."""
        return self.type(value.type), self.name(value)

    def intrinsic(self, name: str, type: ir.Type, *operands: ir.Value, flags: str = "") -> str:
        """Calls `llvm.<name>`, overloaded on its result."""
        callee = f"llvm.{name}.{self.suffix(type)}"
        return self.call(callee, self.type(type), *map(self.pair, operands), flags=flags)

    def splat(self, type: ir.Type, name: str) -> str:
        """A vector of `type` with the named scalar in each lane."""
        vector, lanes = self.type(type), type.lanes
        first = self.emit(f"insertelement {vector} poison, {self.type(type.scalar)} {name}, i32 0")
        return self.emit(
            f"shufflevector {vector} {first}, {vector} poison, <{lanes} x i32> zeroinitializer"
        )

    # The module.

    def text(self) -> str:
        module, abi = self.module, self.abi
        symbols: list[ir.Symbol] = [*module.functions, *module.globals]
        # Names that the outside world sees are given first, so that they never change.
        for symbol in sorted(symbols, key=is_internal):
            self.names[symbol] = self.unique("@", abi.symbol(symbol))
        for variable in module.globals:
            storage = abi.storage(self, variable) or data.storage(self, variable)
            self.definitions.append(f"{self.names[variable]} = {storage}")
        for function in module.functions:
            self._function(function)
        abi.finish(self)
        header = [f'target datalayout = "{abi.layout}"'] if abi.layout else []
        header += [f'target triple = "{abi.triple}"'] if abi.triple else []
        declarations = [
            text for name, text in self.declarations.items() if f"@{name}" not in self._taken
        ]
        parts = header, self.type_definitions, self.definitions, declarations
        return (
            "\n".join([line for part in (*parts, self._node_definitions) for line in part]) + "\n"
        )

    def _function(self, function: ir.Function) -> None:
        abi = self.abi
        self.function, self.lines, self.trailer = function, [], ""
        self.label, self._prologue, self._hoisted = "%entry", [], {}
        parameters = ", ".join(abi.parameters(self, function))
        words = [
            "define" if function.blocks else "declare",
            linkage(function) if function.blocks else "",
            abi.convention(function),
            f"{abi.result(self, function)} {self.names[function]}({parameters})",
            next((text for bit, text in _CONTROLS.items() if function.control & bit), ""),
            abi.attributes(self, function),
        ]
        head = " ".join(filter(None, words))
        if function.blocks:
            self._body(function.blocks)
            head = "\n".join([f"\n{head} {{", "entry:", *self._prologue, *self.lines, "}"])
        self.definitions.append(head)

    def _body(self, blocks: Sequence[ir.Block]) -> None:
        names, lines, rules, abi = self.names, self.lines, self.rules, self.abi
        unknown, literal = abi.unknown, abi.literal
        if len(blocks) > 1:
            reached = set(reverse_postorder(blocks[0]))
            blocks = [block for block in blocks if block in reached]
        for block in blocks:
            self.labels[block] = self.fresh()
        phis: dict[ir.Block, int] = {}
        edges: dict[ir.Block, list[tuple[ir.Block, str]]] = {}
        for block in blocks:
            self.block = block
            if block is not blocks[0]:
                self.start(self.labels[block])
            if block.parameters:
                phis[block] = len(lines)
                for parameter in block.parameters:
                    names[parameter] = self.fresh()
                    lines.append("")
            for instruction in block.instructions:
                if literal:
                    self.trailer = abi.trailer(self, instruction)
                name = rules.get(instruction.opcode, unknown)(self, instruction)
                if name:
                    names[instruction] = name
            for successor in block.successors():
                if successor.parameters:
                    edges.setdefault(successor, []).append((block, self.label))
        for block, position in phis.items():
            for index, parameter in enumerate(block.parameters):
                incoming = ", ".join([
                    f"[{self.name(block.incoming[source][index])}, {label}]"
                    for source, label in edges[block]
                ])  # fmt: skip
                phi = f"  {names[parameter]} = phi {self.type(parameter.type)} {incoming}"
                lines[position + index] = phi
