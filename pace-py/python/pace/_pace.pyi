from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import final

__all__ = ["Handle", "__version__", "call"]
__version__: str

@final
class Handle:
    def __new__(cls, dir: str | PathLike[str], plan: str | None, session: str | None) -> Handle: ...
    @property
    def dir(self) -> Path: ...
    def hook(self, payload: bytes, host: str | None) -> str: ...

def call(handle: Handle | None, request: str, progress: Callable[[bytes], bool] | None) -> str: ...
