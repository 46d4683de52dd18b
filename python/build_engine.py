"""The wheel's build hook, which compiles the engine's library and the command with Go."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIBRARY = "libretick" + {"darwin": ".dylib", "win32": ".dll"}.get(sys.platform, ".so")
COMMAND = "retick.exe" if sys.platform == "win32" else "retick"
MACOS = "12.0"  # The oldest that Go runs on.


def platform_tag(platform: str, library: bytes) -> str:
    """Return the tag of the systems that can load the library. The command is static."""
    if platform.startswith("macosx"):
        # Python may be universal2, but the library has one architecture, which its header names.
        machine = "arm64" if library[4:8] == b"\x0c\0\0\x01" else "x86_64"
        return f"macosx_{MACOS.replace('.', '_')}_{machine}"
    needs = [int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", library)]
    if platform.startswith("linux") and needs:
        return f"manylinux_2_{max(17, *needs)}_{platform.removeprefix('linux-')}"
    return re.sub("[-.]", "_", platform)


class EngineHook(BuildHookInterface):  # type: ignore[type-arg]
    """Adds the library to the package, and the command to the wheel's scripts."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Build both. An editable install gets its library in the source tree."""
        if shutil.which("go") is None:
            raise RuntimeError(
                "building retick needs Go (https://go.dev/dl) and a C compiler on PATH; "
                "a wheel that was built elsewhere needs neither"
            )
        self._scratch = tempfile.TemporaryDirectory(prefix="retick-build-")
        out = Path(self._scratch.name)
        self._build("./cmd/libretick", out / LIBRARY, "-buildmode=c-shared", cgo=True)
        if version == "editable":
            self._build("./cmd/retick", out / COMMAND, cgo=False)
            installed = Path(self.root, "python", "retick", LIBRARY)
            installed.unlink(missing_ok=True)  # Writing into it would crash whoever has it loaded.
            shutil.copy(out / LIBRARY, installed)
        else:
            # The command carries the viewer's WebAssembly engine, since its user may have no Go.
            self._go("generate", "./internal/wasm", cgo=False)
            self._build("./cmd/retick", out / COMMAND, "-tags=engine", cgo=False)
            build_data["force_include"][str(out / LIBRARY)] = f"retick/{LIBRARY}"
        build_data["shared_scripts"][str(out / COMMAND)] = COMMAND
        # The library is loaded with ctypes, so one wheel serves every version of Python.
        tag = platform_tag(sysconfig.get_platform(), (out / LIBRARY).read_bytes())
        build_data.update(pure_python=False, tag=f"py3-none-{tag}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        """Remove what was built outside the source tree."""
        self._scratch.cleanup()

    def _build(self, package: str, target: Path, *flags: str, cgo: bool) -> None:
        self._go(
            "build", *flags, "-trimpath", "-ldflags=-s -w", "-o", str(target), package, cgo=cgo
        )

    def _go(self, *args: str, cgo: bool) -> None:
        env = os.environ | {"CGO_ENABLED": str(int(cgo)), "MACOSX_DEPLOYMENT_TARGET": MACOS}
        subprocess.run(["go", *args], cwd=self.root, env=env, check=True)
