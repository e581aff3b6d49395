#!/usr/bin/env python3
"""Build tool: embeds the kernels' programs, and derives each kernel's arguments from its signature.

    embed_kernels.py HEADER SOURCE DEPFILE ROOT NAME[*VARIANTS]=FILE,FILE...

A kernel is written `KERNEL name(parameters) {`, and nothing else lists its parameters. From them
come `struct name_arguments`, which the host fills by name (see LAUNCH in src/device/launch.h), and
the real signature: that struct, with a byte offset in place of each array, and the arrays' buffers.

A parameter is RANGE, an array (`[OPTIONAL] GLOBAL type *name`), or a value. A value that is a
struct may hold arrays too (`[OPTIONAL] ARRAY(type) name`). See kernels/common.cl.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

BLOCK_WORDS = 64  # ARGUMENT_WORDS in src/device/launch.h
KERNEL = re.compile(r"^KERNEL (\w+)\(([^)]*)\)\s*\{", re.M)
STRUCT = re.compile(r"^struct (\w+) \{\n(.*?)^\};", re.M | re.S)
INCLUDE = re.compile(r'#include "(.+)"')
COMMENT = re.compile(r"/\*.*?\*/", re.S)


@dataclass(frozen=True)
class Field:
    name: str
    type: str  # of an array's elements
    is_array: bool = False
    optional: bool = False
    members: tuple["Field", ...] = ()  # of a struct that holds arrays

    def leaves(self, prefix: str = "") -> Iterator[tuple[str, "Field"]]:
        if not self.members:
            yield prefix + self.name, self
        for member in self.members:
            yield from member.leaves(f"{prefix}{self.name}.")

    def on_host(self) -> str:
        return f"struct buffer *{self.name};" if self.is_array else f"{self.type} {self.name};"

    def in_transit(self) -> str:
        if self.members:
            return f"struct {{ {' '.join(m.in_transit() for m in self.members)} }} {self.name};"
        return f"{'u64' if self.is_array else self.type} {self.name};"

    def on_device(self) -> str:
        return f"GLOBAL {self.type} *{self.name};" if self.is_array else f"{self.type} {self.name};"


@dataclass(frozen=True)
class Kernel:
    name: str
    ranged: bool
    fields: tuple[Field, ...]

    def leaves(self) -> list[tuple[str, Field]]:
        return [leaf for field in self.fields for leaf in field.leaves()]

    def arrays(self) -> list[tuple[str, Field]]:
        return [(path, field) for path, field in self.leaves() if field.is_array]


@dataclass(frozen=True)
class Program:
    name: str
    variants: int
    source: str
    kernels: list[Kernel]


def parse_field(text: str, structs: dict[str, str]) -> Field:
    text = " ".join(text.split())
    array = re.fullmatch(r"(OPTIONAL )?(?:GLOBAL (.+) \*|ARRAY\((.+)\) )(\w+)", text)
    if array:
        return Field(array[4], array[2] or array[3], True, bool(array[1]))
    value = re.fullmatch(r"(u32|u64|int|struct (\w+)) (\w+)", text)
    if not value:
        sys.exit(f"a kernel cannot take '{text}'")
    lines = COMMENT.sub("", structs[value[2]]).split(";")[:-1] if value[2] else []
    members = tuple(parse_field(line, structs) for line in lines)
    holds_arrays = any(leaf.is_array for member in members for _, leaf in member.leaves())
    return Field(value[3], value[1], members=members if holds_arrays else ())


def parse_kernel(name: str, parameters: str, structs: dict[str, str]) -> Kernel:
    ranged = parameters.startswith("RANGE")
    if ranged:
        parameters = parameters.replace("RANGE", "u32 first, u32 last", 1)
    return Kernel(name, ranged, tuple(parse_field(p, structs) for p in parameters.split(",")))


def buffer_parameters(count: int) -> str:
    return "".join(f", GLOBAL u8 *buffer{i}" for i in range(count))


def opening(kernel: Kernel) -> str:
    """The kernel's real signature, and the statements that give it the declared parameters."""
    arguments = f"struct {kernel.name}_arguments"
    buffers = {path: f"buffer{i}" for i, (path, _) in enumerate(kernel.arrays())}
    parts = [f"{arguments} {{", *(field.in_transit() for field in kernel.fields), "};"]
    parts += [
        f"ENTRY {kernel.name}({arguments} given{buffer_parameters(len(buffers))}",
        "ENTRY_GRID) {",
    ]
    parts += [field.on_device() for field in kernel.fields]
    for path, field in kernel.leaves():
        value = f"given.{path}"
        if field.is_array:
            absent = f"{value} == NO_ARRAY ? 0 : " if field.optional else ""
            value = f"{absent}(GLOBAL {field.type} *)({buffers[path]} + {value})"
        parts.append(f"{path} = {value};")
    return " ".join(parts)


def dispatcher(kernels: list[Kernel]) -> str:
    """One entry for all of a program's kernels; see ENTRY in kernels/common.cl."""
    lines = ["#if DISPATCH", f"union arguments {{ u64 words[{BLOCK_WORDS}];"]
    lines += [f"struct {k.name}_arguments {k.name};" for k in kernels]
    most = max(len(k.arrays()) for k in kernels)
    lines += ["};", f"struct block {{ u64 words[{BLOCK_WORDS}]; }};"]
    lines += [f"GROUPED dispatch(struct block block{buffer_parameters(most)}, u32 which) {{"]
    lines += ["union arguments *given = (union arguments *)&block;"]
    lines += ["uint2 grid = (uint2)((u32)get_group_id(0), (u32)get_num_groups(0));"]
    for which, kernel in enumerate(kernels):
        buffers = "".join(f", buffer{i}" for i in range(len(kernel.arrays())))
        lines.append(f"if (which == {which}) {kernel.name}(given->{kernel.name}{buffers}, grid);")
    return "\n".join([*lines, "}", "#endif", ""])


def expand(root: Path, name: str, seen: set[str]) -> str:
    """A file with those that it includes, each once. A driver's log then names the real line."""
    if name in seen:
        return ""
    seen.add(name)
    text = f'#line 1 "{name}"\n'
    for number, line in enumerate((root / name).read_text().splitlines(), 1):
        included = INCLUDE.fullmatch(line)
        if included:
            line = f'{expand(root, included[1], seen)}#line {number + 1} "{name}"'
        text += line + "\n"
    return text


def read_program(root: Path, recipe: str, seen: set[str]) -> Program:
    label, files = recipe.split("=")
    name, _, variants = label.partition("*")
    text = "".join(expand(root, file, seen) for file in ["common.cl", *files.split(",")])
    structs = dict(STRUCT.findall(text))
    kernels: dict[str, Kernel] = {}

    def rewrite(match: re.Match[str]) -> str:
        kernel = parse_kernel(match[1], match[2], structs)
        if kernels.setdefault(kernel.name, kernel) != kernel:
            sys.exit(f"the two shapes of {kernel.name} take different parameters")
        return opening(kernel) + "\n" * match[0].count("\n")

    text = KERNEL.sub(rewrite, text)
    listed = list(kernels.values())
    return Program(name, int(variants or 1), text + dispatcher(listed), listed)


def numbered(kind: str, names: list[tuple[str, int]]) -> list[str]:
    """An enum in which a name with variants takes as many numbers."""
    lines, number = [f"enum {kind} {{"], 0
    for name, variants in names:
        lines.append(f"    {kind.upper()}_{name} = {number},")
        number += variants
    return [*lines, f"    {kind.upper()}_COUNT = {number}", "};"]


def header(programs: list[Program], layouts: list[str]) -> list[str]:
    lines = ["#ifndef SSJOIN_KERNELS_H", "#define SSJOIN_KERNELS_H"]
    lines += [f'#include "{name}"' for name in layouts]
    lines += numbered("program", [(p.name, p.variants) for p in programs])
    lines += numbered("kernel", [(k.name, p.variants) for p in programs for k in p.kernels])
    for kernel in (k for p in programs for k in p.kernels):
        fields = " ".join(field.on_host() for field in kernel.fields)
        lines.append(f"struct {kernel.name}_arguments {{ {fields} }};")
        lines.append(f"#define NAMED_{kernel.name} {len(kernel.fields) - 2 * kernel.ranged}")
        lines.append(f"#define RANGED_{kernel.name} {int(kernel.ranged)}")
    return [*lines, "#endif"]


def tables(programs: list[Program]) -> list[str]:
    lines = ['#include "device/embedded.h"', "#include <stddef.h>"]
    program_rows, kernel_rows = [], []
    for program in programs:
        text = ",".join(str(byte) + "\n" * (byte == 10) for byte in program.source.encode())
        lines.append(f"static const char {program.name}_source[] = {{{text},0}};")
        most = max(len(k.arrays()) for k in program.kernels)
        for variant in range(program.variants):
            program_rows.append(f'{{"{program.name}", {variant}, {most}, {program.name}_source}},')
        for which, kernel in enumerate(program.kernels):
            arguments = f"struct {kernel.name}_arguments"
            arrays = ", ".join(
                f'{{"{path}", offsetof({arguments}, {path}), {int(field.optional)}}}'
                for path, field in kernel.arrays()
            )
            lines.append(f"static const struct array_info {kernel.name}_arrays[] = {{{arrays}}};")
            lines.append(f'_Static_assert(sizeof({arguments}) <= 8 * {BLOCK_WORDS}, "too many");')
            kernel_rows += [
                f'{{"{kernel.name}", PROGRAM_{program.name} + {variant}, {which}, '
                f"sizeof({arguments}), {len(kernel.arrays())}, {kernel.name}_arrays}},"
                for variant in range(program.variants)
            ]
    lines += ["const struct program_info program_infos[PROGRAM_COUNT] = {", *program_rows, "};"]
    return [*lines, "const struct kernel_info kernel_infos[KERNEL_COUNT] = {", *kernel_rows, "};"]


def main(header_path: str, source_path: str, depfile: str, root: str, *recipes: str) -> None:
    programs = []
    files: set[str] = set()
    for recipe in recipes:
        seen: set[str] = set()
        programs.append(read_program(Path(root), recipe, seen))
        files |= seen
    layouts = sorted(name for name in files if name.endswith(".h"))
    Path(header_path).write_text("\n".join(header(programs, layouts)) + "\n")
    Path(source_path).write_text("\n".join(tables(programs)) + "\n")
    needed = " ".join(str(Path(root, name)).replace(" ", "\\ ") for name in sorted(files))
    Path(depfile).write_text(f"{header_path}: {needed}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
