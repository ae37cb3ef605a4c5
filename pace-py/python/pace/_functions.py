"""What needs no `Project` of the caller's own."""

from pathlib import Path

from ._project import Project
from ._wire import StrPath, call
from .models import Judgement, Plan, Rule

__all__ = ["check_complete", "check_text", "explain", "parse_plan", "resolve_plan_dir", "rules"]


def parse_plan(text: str) -> Plan:
    """Reads a plan in any of the forms that agents write. Touches no file."""
    return call(Plan, {"command": "parse_plan", "text": text})


def check_text(text: str) -> Judgement:
    """Judges a plan by its text alone. Touches no file."""
    return call(Judgement, {"command": "check_text", "text": text})


def check_complete(path: StrPath | None = None) -> Judgement:
    """Judges a plan file or a plan's directory; by default, the plan of the current directory's project."""
    return Project().check_complete(path)


def resolve_plan_dir(dir: StrPath = ".") -> Path | None:
    """The directory of the plan that commands in `dir` act on, if there is one."""
    return Project(dir).resolve_plan_dir()


def rules() -> tuple[Rule, ...]:
    """Every rule."""
    return call(tuple[Rule, ...], {"command": "rules"})


def explain(rule: str) -> Rule:
    """The rule that a refusal named."""
    return call(Rule, {"command": "explain", "rule": rule})
