#!/usr/bin/env python3
"""Compiles each variant of each program for an AMD, Intel or NVIDIA GPU, with no such card.

Usage: compile_variants.py KERNEL_VARIANTS TARGET
"""

import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SKIPPED = 77
HOT = ("filter", "verify")
# Each vendor's two targets share the sizes of work-groups.
GROUPS = dict.fromkeys(["gfx90a", "dg2"], ("group256", "group64"))
GROUPS |= dict.fromkeys(["gfx1030", "tgllp"], ("group128", "group32"))
# clang must be as new as the compiler of the bitcode; these are Debian's and Ubuntu's pairs.
AMD_COMPILERS = ("clang-15", "clang-17")
AMD_BITCODE = ("*-linux-gnu/amdgcn/bitcode/opencl.bc", "llvm-*/**/amdgcn/bitcode/opencl.bc")

# Shows that the compiler works for the target, and that its report is read rightly.
CANARY = """
#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12) F(13) \\
    F(14) F(15) F(16) F(17) F(18) F(19) F(20) F(21) F(22) F(23) F(24) F(25) F(26) F(27) \\
    F(28) F(29) F(30) F(31) F(32) F(33)
#define LOAD(i) uint16 v##i = mine[i];
#define STEP(i) v##i += all[j] ^ v##i;
#define STORE(i) mine[i] = v##i;
kernel void spills(global uint16 *all, uint n) {
    global uint16 *mine = all + 34 * get_global_id(0);
    EACH(LOAD) for (uint j = 0; j < n; j++) { EACH(STEP) } EACH(STORE)
}
kernel void shares(global uint *all) {
    local uint tile[512];
    tile[get_local_id(0)] = all[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    all[get_global_id(0)] = tile[all[0]];
}
"""


@dataclass
class Usage:
    local_bytes: int
    spills: bool  # registers, or arrays that should have stayed in them


def run(command):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done


def sections(pattern, text):
    """Cuts the text at each match, and keys the parts by the pattern's group."""
    parts = re.split(pattern, text)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def number(label, text):
    return int(re.search(rf"{re.escape(label)}: +(\d+)", text)[1])


def amd_compiler(target):
    clang = next(filter(shutil.which, AMD_COMPILERS), None)
    bitcode = next((p for glob in AMD_BITCODE for p in Path("/usr/lib").glob(glob)), None)
    if not clang or not bitcode:
        return None

    def usage(text):
        labels = ("VGPRs Spill", "SGPRs Spill", "ScratchSize [bytes/lane]")
        return Usage(number("LDS Size [bytes/block]", text), any(number(x, text) for x in labels))

    def build(source, options):
        command = [clang, "-x", "cl", "--target=amdgcn-amd-amdhsa", f"-mcpu={target}", "-O3"]
        command += [f"--rocm-device-lib-path={bitcode.parent}", *options.split()]
        command += ["-D__OPENCL_VERSION__=120"]  # a driver defines this, and clang alone does not
        command += ["-Rpass-analysis=kernel-resource-usage", "-c", source, "-o", f"{source}.o"]
        functions = sections(r"Function Name: (\w+)", run(command).stderr)
        # Functions that were not inlined are listed too, without local memory.
        return {name: usage(text) for name, text in functions.items() if "LDS Size" in text}

    return build


def intel_compiler(target):
    if not shutil.which("ocloc"):
        return None

    def usage(text):
        local_bytes = number("slm_size", text) if "slm_size" in text else 0
        return Usage(local_bytes, "per_thread_memory_buffers" in text)

    def build(source, options):
        command = ["ocloc", "compile", "-file", source, "-device", target, "-options", options]
        command += ["--format", "zebin", "-out_dir", source.parent, "-output", "kernels.bin"]
        run([*command, "-output_no_suffix"])
        # The binary holds a YAML text that describes its kernels.
        binary = (source.parent / "kernels.bin").read_bytes().decode("latin-1")
        described = re.search(r"\nkernels: *\n((?: .*\n)+)", binary)[1]
        kernels = sections(r"(?m)^  - name: +(\w+)", described)
        return {name: usage(text) for name, text in kernels.items()}

    return build


def check_tensor_filter(variants_tool, folder, target):
    """clang makes PTX of it, with built-ins left as calls. ptxas, if there, assembles that."""
    clang = next(filter(shutil.which, AMD_COMPILERS), None)
    if not clang:
        print("skipped: clang is not installed")
        return SKIPPED
    variants = [line.split("\t") for line in run([variants_tool, folder]).stdout.splitlines()]
    tensors = [(name, options) for name, _, options in variants if re.match(r"tensor.*256", name)]
    assert len(tensors) == 3, variants
    for name, options in tensors:
        ptx = folder / f"{name}.ptx"
        command = [
            clang,
            "-x",
            "cl",
            "--target=nvptx64-nvidia-nvcl",
            f"-march={target}",
            "-O3",
            "-S",
        ]
        command += ["-Xclang", "-target-feature", "-Xclang", "+ptx71", "-D__OPENCL_VERSION__=120"]
        run([*command, "-Dasm=__asm__", *options.split(), folder / f"{name}.cl", "-o", ptx])
        assert "mma.sync.aligned" in ptx.read_text()
        if shutil.which("ptxas"):
            # clang declares the built-ins, which are the driver's, as if they followed.
            ptx.write_text(re.sub(r"(?m)^\.func", ".extern .func", ptx.read_text()))
            run(["ptxas", f"-arch={target}", "--compile-only", ptx, "-o", f"{ptx}.o"])
        print(f"{name}: {'assembled' if shutil.which('ptxas') else 'compiled to PTX'}")
    return 0


def check_canary(build, folder):
    """Returns why the compiler cannot be used, if it cannot."""
    source = folder / "canary.cl"
    source.write_text(CANARY)
    try:
        kernels = build(source, "-cl-std=CL1.2")
    except RuntimeError as error:
        return str(error)
    assert kernels == {"spills": Usage(0, True), "shares": Usage(2048, False)}, kernels
    return None


def faults_of(kernels, local_limit):
    for name, usage in kernels.items():
        if usage.local_bytes > local_limit:
            yield f"{name} takes {usage.local_bytes} bytes of local memory, over {local_limit}"
        if usage.spills and name.startswith(HOT):
            yield f"{name} spills"


def check_variants(build, variants_tool, folder, groups):
    faults = []
    compiled = set()
    for line in run([variants_tool, folder]).stdout.splitlines():
        variant, local_limit, options = line.split("\t")
        if variant.startswith("tensor") or not variant.endswith(groups):
            continue
        kernels = build(folder / f"{variant}.cl", options)
        most = max(usage.local_bytes for usage in kernels.values())
        print(f"{variant}: {len(kernels)} kernels, up to {most} of {local_limit} local bytes")
        faults += [f"{variant}: {fault}" for fault in faults_of(kernels, int(local_limit))]
        compiled |= set(kernels)
    for prefix in HOT:
        assert any(name.startswith(prefix) for name in compiled), f"no kernel is called {prefix}*"
    return faults


def main(variants_tool, target):
    if target.startswith("sm_"):
        with tempfile.TemporaryDirectory() as folder:
            return check_tensor_filter(Path(variants_tool).resolve(), Path(folder), target)
    build = amd_compiler(target) if target.startswith("gfx") else intel_compiler(target)
    with tempfile.TemporaryDirectory() as folder:
        unusable = check_canary(build, Path(folder)) if build else "none is installed"
        if unusable:
            print(f"skipped: no working compiler for {target}: {unusable}")
            return SKIPPED
        faults = check_variants(build, Path(variants_tool).resolve(), Path(folder), GROUPS[target])
    return "\n".join(faults) or 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
