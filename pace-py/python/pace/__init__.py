"""Keeps a coding agent to its plan, and accepts "done" only with proof.

`Project` is the whole API. `pace.events` has the events that it answers, and `pace.harness` puts it into
an agent loop.
"""

from ._errors import *
from ._pace import __version__ as __version__

# Importing `typing`, `pathlib` and `dataclasses` takes many times longer than pace's own module does, so
# all that needs them loads on first use.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import events as events
    from ._functions import *
    from ._project import *
    from .models import *
else:

    def _load() -> dict[str, object]:
        from importlib import import_module

        modules = [import_module(f".{name}", __name__) for name in ("_errors", "_functions", "_project", "models")]
        public = {name: getattr(module, name) for module in modules for name in module.__all__}
        globals().update(public, __all__=[*public, "events"])
        return globals()

    def __getattr__(name: str) -> object:
        if (name == "__all__" or not name.startswith("_")) and name in _load():
            return globals()[name]
        raise AttributeError(f"module 'pace' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(_load())
