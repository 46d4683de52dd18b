"""Writing a file whole or not at all."""

from __future__ import annotations

import contextlib
import os
import uuid

from retick._arguments import Path, absolute


def write_file(path: Path, data: bytes | memoryview, force: bool) -> None:
    """Write beside the path and then rename, so that a failure leaves any old file as it was."""
    path = absolute(path)
    if not force and os.path.lexists(path):
        raise FileExistsError(f"{path} exists; choose another name, or pass force=True")
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".{uuid.uuid4().hex}.part")
    try:
        with open(draft, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(draft)
