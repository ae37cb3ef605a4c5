"""Times the Python package, and prints the median.

embedded.py DIR SESSION FILE    microseconds of a before-tool event: a new edit of FILE, or a read if that is empty
embedded.py STATEMENT           milliseconds of a statement such as `import pace`, in a new interpreter
"""

import subprocess
import sys
from statistics import median
from time import perf_counter

from pace import Project
from pace.events import BeforeTool, FileWrite, Read, Write


def event(dir: str, session: str, file: str) -> float:
    project, times = Project(dir), []
    for call in map(str, range(2001)):
        start = perf_counter()
        outcome = project.handle(BeforeTool(Write([FileWrite(file)]) if file else Read(), call=call, session=session))
        times.append(perf_counter() - start)
        if not outcome:
            sys.exit(str(outcome))
    return median(times) * 1e6


def statement(code: str) -> float:
    timed = f"from time import perf_counter as now; start = now(); {code}; print(now() - start)"
    return median(float(subprocess.check_output([sys.executable, "-c", timed])) for _ in range(21)) * 1e3


if __name__ == "__main__":
    print(f"{statement(sys.argv[1]) if len(sys.argv) == 2 else event(*sys.argv[1:]):.1f}")
