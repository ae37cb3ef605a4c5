"""Leads imports of the project's own packages from the working tree to pace's copy of it."""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location

_TREE = os.environ.get("PACE_WORKING_TREE", "")
_COPY = os.environ.get("PACE_COPY", "")


def _in_copy(path: str) -> str:
    real = os.path.realpath(path)
    is_own = _TREE and os.path.isabs(path) and (real + os.sep).startswith(_TREE + os.sep)
    is_installed = "site-packages" in real or real.startswith(os.path.realpath(sys.base_prefix) + os.sep + "lib")
    return _COPY + real[len(_TREE) :] if is_own and not is_installed else path


class _Redirected:
    """The finder of an editable install, whose answers come from the copy."""

    def __init__(self, finder: object) -> None:
        self._finder = finder

    def __getattr__(self, name: str) -> object:
        return getattr(self._finder, name)

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        spec = getattr(self._finder, "find_spec")(name, path, target)  # noqa: B009
        if spec is None or not spec.origin or _in_copy(spec.origin) == spec.origin:
            return spec  # type: ignore[no-any-return]
        origin = _in_copy(spec.origin)
        return spec_from_file_location(name, origin) if os.path.exists(origin) else None


def _redirect() -> None:
    sys.path[:] = [_in_copy(entry) for entry in sys.path]
    for index, finder in enumerate(sys.meta_path):
        if hasattr(finder, "find_spec") and "editable" in getattr(finder, "__module__", "").lower():
            sys.meta_path[index] = _Redirected(finder)
    # This module has taken the place of any that the project or the system has.
    here = os.path.dirname(os.path.abspath(__file__))
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if os.path.abspath(entry) != here])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


_redirect()
