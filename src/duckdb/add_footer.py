"""Usage: add_footer.py LIBRARY EXTENSION PLATFORM VERSION. DuckDB reads a file's last 512 bytes."""

import sys
from pathlib import Path

FIELDS, FIELD_BYTES, SIGNATURE_BYTES = 8, 32, 256

if __name__ == "__main__":
    library, extension, platform, version = sys.argv[1:]
    fields = ["4", platform, "v1.2.0", version, "C_STRUCT"]  # the first marks an extension
    fields += [""] * (FIELDS - len(fields))
    footer = b"".join(field.encode().ljust(FIELD_BYTES, b"\0") for field in reversed(fields))
    Path(extension).write_bytes(Path(library).read_bytes() + footer + bytes(SIGNATURE_BYTES))
