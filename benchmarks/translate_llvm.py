"""Times LLVM bitcode to OpenCL SPIR-V: Spirula in process, beside one call of `llvm-spirv-15`.

Run it as `python -m benchmarks.translate_llvm`. Each time is the best of several runs.
"""

import subprocess
import tempfile
import time
from pathlib import Path

import spirula as sp
from scripts import tools

LIBCLC = Path("/usr/lib/clc/spirv64-mesa3d-.spv")
SMALL = """
kernel void blur(global const float *source, global float *target, int width, int radius) {
    int x = get_global_id(0), y = get_global_id(1);
    float total = 0;
    for (int k = -radius; k <= radius; k++)
        total += source[y * width + clamp(x + k, 0, width - 1)] * exp(-0.5f * k * k);
    target[y * width + x] = total / (2 * radius + 1);
}
"""
STEP = """  %a{n} = mul i32 %x{n}, {factor}
  %b{n} = lshr i32 %a{n}, 7
  %c{n} = icmp ult i32 %b{n}, %limit
  br i1 %c{n}, label %then{n}, label %join{n}
then{n}:
  %p{n} = getelementptr i32, ptr addrspace(1) %data, i32 %b{n}
  %v{n} = load i32, ptr addrspace(1) %p{n}
  %w{n} = xor i32 %v{n}, %a{n}
  br label %join{n}
join{n}:
  %x{next} = phi i32 [ %w{n}, %then{n} ], [ %a{n}, %start{n} ]
  br label %start{next}
start{next}:
"""
STEP_INSTRUCTIONS = 10


def best(action, runs):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def run(program, *arguments):
    subprocess.run([tools.find(program), *arguments], check=True, capture_output=True)


def chain(instructions):
    """One kernel of about this many instructions, in three blocks for every ten."""
    count = instructions // STEP_INSTRUCTIONS
    steps = "".join(STEP.format(n=n, next=n + 1, factor=2 * n + 3) for n in range(count))
    return (
        'target triple = "spir64"\n'
        "define spir_kernel void @chain(ptr addrspace(1) %data, i32 %x0, i32 %limit) {\n"
        f"start0:\n{steps}  store i32 %x{count}, ptr addrspace(1) %data\n  ret void\n}}\n"
    ).encode()


def compare(name, path, runs):
    bitcode = path.read_bytes()
    ours = best(lambda: sp.load(bitcode).compile("opencl"), runs)
    theirs = best(lambda: run("llvm-spirv-15", path, "-o", path.with_suffix(".spv")), runs)
    print(f"{name}: {ours * 1e3:.1f} ms; llvm-spirv {theirs * 1e3:.1f} ms; {ours / theirs:.2f}x")


def main():
    with tempfile.TemporaryDirectory() as folder:
        source, small, large = (Path(folder, name) for name in ("blur.cl", "blur.bc", "libclc.bc"))
        source.write_text(SMALL)
        typed = ("-Xclang", "-no-opaque-pointers")
        run("clang-15", "-target", "spir64", *typed, "-O2", "-c", "-emit-llvm", source, "-o", small)
        run("llvm-spirv-15", "-r", LIBCLC, "-o", large)
        compare("small kernel", small, 30)
        compare("libclc", large, 3)
    for size in (10_000, 30_000, 100_000, 300_000):
        text = chain(size)
        for target in ("opencl", "vulkan"):
            seconds = best(lambda: sp.load(text).compile(target), 1)  # noqa: B023
            each = seconds / size * 1e6
            print(f"{size} instructions to {target}: {seconds:.2f} s, {each:.1f} us each")


if __name__ == "__main__":
    main()
