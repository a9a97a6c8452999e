"""Mutates valid modules and reads them, through to the IR. Only `sp.Error` may come out.

Usage: python -m fuzz.readers [--seed N] (--seconds S | --count N) [--format spv|spvasm|ll]

What a reader accepts must also survive a round trip and give IR that our verifier passes.
"""

import argparse
import itertools
import random
import re
import struct
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

import spirula as sp
from fuzz.seeds import seeds
from spirula import spirv
from spirula.ir.interface import Options
from spirula.ir.verifier import InvalidIR, verify
from spirula.spirv.tables.enums import ExecutionModel
from spirula.targets import inputs, pipeline, shaders

FORMATS = ("spv", "spvasm", "ll")

_EDGES = (0, 1, 2, 3, 4, 8, 16, 32, 64, 255, 0xFFFF, 1 << 16, (1 << 31) - 1, 1 << 31, (1 << 32) - 1)
_TOKENS = (
    *(b"", b'"', b";", b"=", b"%", b"!", b"!1", b"-1", b"1e999", b"0x1p+999", b"9" * 5000, b"|"),
    *(
        b"\0",
        b"\xff",
        b"\xc3\xa9",
        b"\xef\xbb\xbf",
        b"\r",
        b"OpUnknown(",
        b"undef",
        b"poison",
        b"{",
    ),
)
_TOKEN = re.compile(rb"[^\s,()]+")


def _rearrange(generator, items):
    """Deletes, repeats, moves or cuts."""
    first, second = generator.randrange(len(items)), generator.randrange(len(items))
    match generator.randrange(7):
        case 0 | 1:
            del items[first]
        case 2 | 3:
            items.insert(second, items[first])
        case 4 | 5:
            items.insert(second, items.pop(first))
        case _:
            del items[first + 1 :]


def mutate_binary(generator, data):
    words = list(struct.unpack(f"<{len(data) // 4}I", data))
    parts, start = [words[:5]], 5
    while start < len(words):
        parts.append(words[start : start + (words[start] >> 16)])
        start += len(parts[-1])
    for _ in range(generator.choice((1, 1, 1, 2, 4))):
        part = generator.choice(parts)
        index = generator.randrange(len(part))
        match generator.randrange(8):
            case 0 if len(parts) > 1:
                _rearrange(generator, parts)
            case 1:
                part[index] = generator.choice(_EDGES)
            case 2:
                part[index] ^= 1 << generator.randrange(32)
            case 3:
                near = (part[0] & 0xFFFF) + generator.randint(-8, 8)
                part[0] = (
                    part[0] & ~0xFFFF | generator.choice((near, generator.randrange(404))) & 0xFFFF
                )
            case 4 if index:
                part[index:] = generator.choice((part[index + 1 :], [part[-1], *part[index:]]))
                part[0] = len(part) << 16 | part[0] & 0xFFFF
            case 5:
                part[index] = part[index] + generator.choice((-2, -1, 1, 2)) & 0xFFFFFFFF
            case _:
                part[index] = generator.randrange(words[3])
    words = [word for part in parts for word in part]
    data = struct.pack(f"<{len(words)}I", *words)
    return data[: generator.randrange(len(data))] if generator.random() < 0.02 else data


def mutate_text(generator, data):
    lines, tokens = data.split(b"\n"), _TOKEN.findall(data)
    for _ in range(generator.choice((1, 1, 1, 2, 4))):
        index = generator.randrange(len(lines))
        found = list(_TOKEN.finditer(lines[index]))
        if generator.random() < 0.2 and len(lines) > 1:
            _rearrange(generator, lines)
        elif found:
            old = generator.choice(found)
            alike = [token for token in tokens if token[:1] == old[0][:1]]
            numbers = [str(edge).encode() for edge in _EDGES]
            new = generator.choice(
                generator.choice((alike or tokens,) * 4 + (tokens, numbers, _TOKENS))
            )
            lines[index] = lines[index][: old.start()] + new + lines[index][old.end() :]
    return b"\n".join(lines)


def read(format, data):
    if format == "spv":
        assert spirv.encode(spirv.decode(data)) == data
        spirv.disassemble(data)
    source = inputs.Source("", "llvm" if format == "ll" else format, data)
    reader = inputs.Reader([source])
    module = reader()
    verify(module)
    for outline in reader.outlines:
        spirv.reflect(outline)
    if module.flavour == "shader":
        options = Options("cpu")
        computes = all(entry.stage == ExecutionModel.GLCompute for _, entry in module.entries())
        pipeline.run(
            module, options, (shaders.lower if computes else shaders.portable)(module, options)
        )
        verify(module)


def trial(format, seed):
    """The input for a seed, how it ended, and the traceback if that is a fault."""
    generator = random.Random(seed)
    mutate = mutate_binary if format == "spv" else mutate_text
    data = mutate(generator, generator.choice(seeds(format)))
    try:
        read(format, data)
    except Exception as error:
        expected = isinstance(error, sp.Error) and not isinstance(error, InvalidIR)
        return data, type(error).__name__, None if expected else traceback.format_exc(-3)
    return data, "accepted", None


def main():
    parser = argparse.ArgumentParser("python -m fuzz.readers", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--format", choices=FORMATS, default="spv")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs that find faults")
    limit = parser.add_mutually_exclusive_group(required=True)
    limit.add_argument("--seconds", type=float)
    limit.add_argument("--count", type=int)
    arguments = parser.parse_args()
    outcomes, faults, start = Counter(), Counter(), time.monotonic()
    for seed in itertools.islice(itertools.count(arguments.seed), arguments.count):
        if arguments.seconds and time.monotonic() - start > arguments.seconds:
            break
        data, outcome, fault = trial(arguments.format, seed)
        outcomes[outcome] += 1
        if fault:
            place = tuple(re.findall(r'File "(.*)", line (\d+)', fault))
            faults[place] += 1
            if faults[place] == 1:
                print(f"seed {seed}: {fault}", flush=True)
            if arguments.keep:
                (arguments.keep / f"{seed}.{arguments.format}").write_bytes(data)
    print(
        f"{arguments.format}: {outcomes.total()} inputs, {faults.total()} faults: {dict(outcomes)}"
    )
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
