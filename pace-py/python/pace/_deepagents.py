"""What the tools of deepagents do on disk. Its paths are virtual, and only its backend knows where they lie."""

import inspect
import posixpath
from collections.abc import Iterable, Mapping
from typing import Any

from . import events


def backend_of(tools: Iterable[Any]) -> Any:
    """The backend of deepagents' file tools among `tools`, if they are there. It keeps it only in their closures."""
    for function in (getattr(tool, "func", None) for tool in tools):
        if getattr(function, "__module__", None) == "deepagents.middleware.filesystem":
            return getattr(inspect.getclosurevars(function).nonlocals.get("self"), "backend", None)  # type: ignore[arg-type]
    return None


def effect(backend: Any, name: str, arguments: Mapping[str, Any]) -> events.Tool | None:
    """What the call does, if it is one of deepagents' own."""
    path, command = arguments.get("file_path"), arguments.get("command")
    if backend is None:
        return None
    if name == "execute" and isinstance(command, str):
        return events.Shell(command, dir=getattr(getattr(backend, "default", backend), "cwd", None))
    if not isinstance(path, str) or (change := _change(name, arguments)) is None:
        return events.Read() if name == "read_file" else events.Search() if name in ("ls", "glob", "grep") else None
    real = _on_disk(backend, "/" + posixpath.normpath(path.replace("\\", "/")).lstrip("/"))
    return events.Other() if real is None else events.Write([events.FileWrite(real, change=change)])


def _change(name: str, arguments: Mapping[str, Any]) -> events.Change | None:
    match name, arguments:
        case "write_file", {"content": str(content)}:
            return events.Replace(content=content)
        case "edit_file", {"old_string": str(old), "new_string": str(new)}:
            return events.Edit(splices=[events.Splice(old, new)])
        case "delete", _:
            return events.Delete()
    return None


def _on_disk(backend: Any, path: str) -> str | None:
    """Where `backend` keeps the file at the absolute `path`; `None` if that is in memory or in a store."""
    for prefix, routed in getattr(backend, "sorted_routes", ()):
        if f"{path}/".startswith(start := f"{prefix.rstrip('/')}/"):
            return _on_disk(routed, f"/{path[len(start) :]}")
    if hasattr(backend, "sorted_routes"):
        return _on_disk(backend.default, path)
    if hasattr(backend, "virtual_mode"):
        return f"{backend.cwd}{path}" if backend.virtual_mode else path
    # A sandbox has real paths, which are the project's if it is mounted at the same place.
    return path if hasattr(backend, "execute") else None
