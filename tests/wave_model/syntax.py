"""Reads the text that LLVM prints into types, operands, instructions and functions."""

import re
import struct
from typing import Any, NamedTuple

_TOKEN = re.compile(r'[%@!]?c?"[^"]*"|[%@!#]?[-+\w.$]+|<\{|\}>|\S')
_FLOAT_BITS = {"half": 16, "float": 32, "double": 64}
_POINTER_BITS = {2: 32, 3: 32, 5: 32, 6: 32, 7: 160, 8: 128}
_ENDS = {"[": "]", "{": "}", "<": ">", "<{": "}>", "(": ")"}
_CASTS = (
    "trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp",
    "ptrtoint", "inttoptr", "bitcast", "addrspacecast",
)  # fmt: skip
_ZEROS = ("zeroinitializer", "null", "false")
_CONSTANT_WORDS = (*_ZEROS, *_CASTS, "true", "undef", "poison", "splat", "getelementptr")


def round_up(number, unit):
    return -(-number // unit) * unit


class Type(NamedTuple):
    """`kind` is void, int, float, pointer, vector, array or struct."""

    kind: str
    bits: int = 0
    space: int = 0
    count: int = 0
    members: tuple = ()
    packed: bool = False

    @property
    def scalar(self):
        return self.members[0] if self.kind == "vector" else self

    @property
    def stored(self):
        """The bytes that a store writes."""
        if self.kind in ("array", "struct"):
            return self.size
        return -(-self.scalar.bits * (self.count or 1) // 8)

    @property
    def alignment(self):
        if self.kind in ("array", "struct"):
            return 1 if self.packed else max((part.alignment for part in self.members), default=1)
        natural = 1 << (self.stored - 1).bit_length()
        return min(natural, 8) if self.kind == "int" else natural

    @property
    def size(self):
        if self.kind == "array":
            return self.count * self.members[0].size
        end = self.offset(len(self.members)) if self.kind == "struct" else self.stored
        return round_up(end, self.alignment)

    def member(self, index):
        return self.members[index if self.kind == "struct" else 0]

    def offset(self, index):
        if self.kind != "struct":
            return index * self.members[0].size
        end = 0
        for position, member in enumerate(self.members):
            end = round_up(end, 1 if self.packed else member.alignment)
            if position == index:
                break
            end += member.size
        return end

    def with_scalar(self, scalar):
        return self._replace(members=(scalar,)) if self.kind == "vector" else scalar


VOID, BOOL, BYTE = Type("void"), Type("int", 1), Type("int", 8)


def pointer(space):
    return Type("pointer", _POINTER_BITS.get(space, 64), space)


class Operand(NamedTuple):
    """`form` is local, global, bits, undefined, parts (operands) or expression (an instruction)."""

    type: Type
    form: str
    content: Any = None


class Instruction(NamedTuple):
    """`words` are its keywords, such as a predicate. `detail` depends on the opcode."""

    result: str | None
    opcode: str
    type: Type
    operands: tuple = ()
    words: tuple = ()
    detail: Any = None
    alignment: int = 1


class Parameter(NamedTuple):
    name: str
    type: Type
    words: tuple
    by_reference: Type | None
    alignment: int


class Function(NamedTuple):
    name: str
    head: str
    parameters: list
    blocks: dict


class Variable(NamedTuple):
    space: int
    type: Type
    initializer: Operand | None
    alignment: int


class _Line:
    def __init__(self, text, types):
        self.tokens = [*_TOKEN.findall(text), ""]
        self.position = 0
        self.types = types

    def peek(self):
        return self.tokens[self.position]

    def take(self):
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, token):
        found = self.peek() == token
        self.position += found
        return found

    def listed(self, end, read):
        items = []
        while not self.accept(end):
            items.append(read())
            self.accept(",")
        return items

    def after(self, word, default=0):
        """The number that follows a word anywhere in the rest of the line."""
        rest = self.tokens[self.position :]
        return (
            int(next(t for t in rest[rest.index(word) :] if t.isdigit()))
            if word in rest
            else default
        )

    def skip(self):
        """Passes one attribute, with what it has in brackets, and gives its tokens."""
        start = self.position
        if self.take() == "align":
            self.take()
        elif self.accept("("):
            depth = 1
            while depth:
                depth += {"(": 1, ")": -1}.get(self.take(), 0)
        return self.tokens[start : self.position]

    def words(self):
        """The keywords before the next type."""
        found = []
        while not re.fullmatch(r"i\d+|ptr|void|label|half|float|double|[\[{<%].*|", self.peek()):
            found.append(self.skip()[0])
        return tuple(found)

    def type(self):
        token = self.take()
        if token in ("[", "<"):
            count, _, element, _ = int(self.take()), self.take(), self.type(), self.take()
            return Type("array" if token == "[" else "vector", count=count, members=(element,))
        if token in ("{", "<{"):
            members = tuple(self.listed(_ENDS[token], self.type))
            return Type("struct", members=members, packed=token == "<{")
        if token == "ptr":
            return pointer(int(self.skip()[2]) if self.peek() == "addrspace" else 0)
        if token in _FLOAT_BITS:
            return Type("float", _FLOAT_BITS[token])
        if token[0] == "%":
            return _Line(self.types[token], self.types).type()
        return VOID if token == "void" else Type("int", int(token[1:]))

    def typed(self):
        type = self.type()
        while re.fullmatch("[a-z_]+", self.peek()) and self.peek() not in _CONSTANT_WORDS:
            self.skip()
        return self.value(type)

    def value(self, type):
        token = self.take()
        if token[0] in "%@":
            return Operand(type, "local" if token[0] == "%" else "global", token)
        if token in ("undef", "poison"):
            return Operand(type, "undefined")
        if token in _ENDS:
            return Operand(type, "parts", tuple(self.listed(_ENDS[token], self.typed)))
        if token == "splat":
            self.take()
            return Operand(type, "parts", tuple(self.listed(")", self.typed)) * type.count)
        if token.startswith('c"'):
            text = re.findall(r"\\\\|\\..|.", token[2:-1])
            codes = (int(c[1:], 16) if len(c) == 3 else ord(c[0]) for c in text)
            return Operand(type, "parts", tuple(Operand(BYTE, "bits", code) for code in codes))
        if token in _CASTS or token == "getelementptr":
            while not self.accept("("):
                self.take()
            expression = self.instruction(None, token)
            self.take()
            return Operand(type, "expression", expression)
        return Operand(type, "bits", _bits(token, type))

    def operands(self):
        found = [self.typed()]
        while self.peek() == "," and re.match(r"[^!a\d]", self.tokens[self.position + 1]):
            self.take()
            found.append(self.typed())
        return tuple(found)

    def instruction(self, result, opcode):
        words = self.words()
        type, operands, detail = _FORMS.get(opcode, _binary)(self)
        return Instruction(result, opcode, type, operands, words, detail, self.after("align", 1))

    def parameter(self):
        type, attributes = self.type(), {}
        while self.peek()[0] != "%":
            word, *rest = self.skip()
            attributes[word] = rest
        held = attributes.get("byref")
        held = held and _Line(" ".join(held[1:]), self.types).type()
        alignment = int(attributes.get("align", [1])[0])
        return Parameter(self.take(), type, tuple(attributes), held, alignment)


def _bits(token, type):
    if token in _ZEROS or token == "true":
        return int(token == "true")
    if type.kind != "float":
        return int(token) % (1 << type.bits)
    if token.startswith("0xH"):
        return int(token[3:], 16)
    number = struct.unpack(">d", int(token, 16).to_bytes(8))[0] if "x" in token else float(token)
    return int.from_bytes(struct.pack({32: ">f", 64: ">d"}[type.bits], number))


# Each reads what follows an instruction's keywords, and gives its type, operands and detail.


def _binary(line):
    left, _ = line.typed(), line.take()
    return left.type, (left, line.value(left.type)), None


def _listed(typed_like):
    def read(line):
        operands = line.operands()
        return operands[typed_like].type, operands, None

    return read


def _cast(line):
    value, _ = line.typed(), line.take()
    return line.type(), (value,), None


def _load(line):
    type, _ = line.type(), line.take()
    return type, (line.typed(),), None


def _address(line):
    stride, _ = line.type(), line.take()
    operands = line.operands()
    return operands[0].type, operands, stride


def _member(line):
    operands = line.operands()
    return operands[0].type, operands, [int(t) for t in line.tokens[line.position :] if t.isdigit()]


def _phi(line):
    type, incoming = line.type(), {}
    while line.accept("["):
        value, _, source, _ = line.value(type), line.take(), line.take(), line.take()
        incoming[source] = value
        line.accept(",")
    return type, tuple(incoming.values()), incoming


def _call(line):
    type, callee, _ = line.type(), line.take(), line.take()
    if "metadata" in line.tokens:
        return type, (), callee
    return type, tuple(line.listed(")", line.typed)), callee


def _branch(line):
    """The operands are the selector and its cases. The default label of a switch comes first."""
    operands, labels = [], []
    while line.peek() and line.peek()[0] != "!":
        if line.accept("label"):
            labels.append(line.take())
        elif not (line.accept(",") or line.accept("[") or line.accept("]")):
            operands.append(line.typed())
    return VOID, tuple(operands), labels


def _return(line):
    return VOID, () if line.peek() == "void" else (line.typed(),), None


_FORMS = {
    **dict.fromkeys(_CASTS, _cast),
    **dict.fromkeys(("fneg", "freeze", "store", "extractelement", "insertelement"), _listed(0)),
    **dict.fromkeys(("select", "atomicrmw", "cmpxchg"), _listed(1)),
    "shufflevector": _listed(0),
    "load": _load,
    "getelementptr": _address,
    "extractvalue": _member,
    "insertvalue": _member,
    "alloca": lambda line: (pointer(5), (), line.type()),
    "phi": _phi,
    "call": _call,
    "br": _branch,
    "switch": _branch,
    "ret": _return,
    **dict.fromkeys(("fence", "unreachable"), lambda line: (VOID, (), None)),
}


def _function(head, body, types):
    name, parameters = re.search(r'(@(?:"[^"]*"|[\w.$-]+))\((.*)', head).groups()
    line = _Line(parameters, types)
    parameters = line.listed(")", line.parameter)
    # An entry block with no label takes the next number.
    label = f"%{sum(parameter.name[1:].isdigit() for parameter in parameters)}"
    blocks = {}
    for text in re.sub(r"\n(    |  \])", r" \1", body).splitlines():
        if found := re.match(r'("[^"]*"|[\w.$-]+):', text):
            label = f"%{found[1]}"
        elif text.strip() and not text.lstrip().startswith((";", "#dbg")):
            line = _Line(text, types)
            result = line.take() if line.tokens[1] == "=" else None
            while line.peek() in ("=", "tail", "musttail", "notail"):
                line.take()
            blocks.setdefault(label, []).append(line.instruction(result, line.take()))
    return Function(name, head, parameters, blocks)


def _variable(text, types):
    line = _Line(text, types)
    space = line.after("addrspace")
    words = line.words()
    type = line.type()
    initializer = None if "external" in words else line.value(type)
    return Variable(space, type, initializer, line.after("align", type.alignment))


def parse(text):
    """The functions and the variables of a module, each by its name with the `@`."""
    types = dict(re.findall(r"^(%\S+) = type (.*)", text, re.MULTILINE))
    definitions = re.findall(r"^(define [^\n]*)\{\n(.*?)^\}", text, re.MULTILINE | re.DOTALL)
    functions = [_function(head, body, types) for head, body in definitions]
    variables = re.findall(r"^(@\S+) = (.*)", text, re.MULTILINE)
    return {f.name: f for f in functions}, {
        name: _variable(rest, types) for name, rest in variables
    }
