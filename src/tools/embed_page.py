#!/usr/bin/env python3
"""embed_page.py OUTPUT.c PAGE.html PART...: puts each part where the page has {{its name}}, and
writes what comes before and after {{data}} as C."""

import sys
from pathlib import Path


def as_array(name: str, text: str) -> str:
    """As numbers, since C promises only short string literals."""
    lines = (",".join(map(str, line)) + ",\n" for line in text.encode().splitlines(keepends=True))
    return f"const unsigned char {name}[] = {{\n{''.join(lines)}0}};\n"


def main() -> None:
    output, page, *parts = map(Path, sys.argv[1:])
    text = page.read_text(encoding="utf-8")
    for part in parts:
        text = text.replace("{{" + part.name + "}}\n", part.read_text(encoding="utf-8"))
    head, tail = text.split("{{data}}")
    source = (
        '#include "report/page.h"\n' + as_array("page_head", head) + as_array("page_tail", tail)
    )
    output.write_text(source, encoding="utf-8")


if __name__ == "__main__":
    main()
