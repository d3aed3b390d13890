# ruff: noqa: N999 (PyInstaller finds a hook by this name)
"""What reading the imports does not reveal."""

from PyInstaller.utils import hooks  # type: ignore[import-untyped,import-not-found,unused-ignore]

# Compiled kernels are kept under a hash of their sources, so those must be files.
module_collection_mode = {"isoecs": "py"}

# pyglet picks its system's modules as it runs, the font is found by its entry point, and cffi serves C code.
_WINDOWING = ("app", "display", "gl", "input", "window")
hiddenimports = [
    "_cffi_backend",
    "fontpkg_noto_sans",
    "isoecs.app",
    *(f"pyglet.{name}" for name in _WINDOWING),
]
datas = [*hooks.collect_data_files("fontpkg_noto_sans"), *hooks.copy_metadata("fontpkg-noto-sans")]
