"""Settings for a process that is forage's own. The Python API leaves its host's alone."""

import gc
import os
from functools import cache

from forage.faces.deferring import defer_dataclass_methods, defer_package
from forage.system import heap


@cache
def tune_process() -> None:
    # Importing makes many objects and no garbage, so the default of 700 collects for nothing.
    gc.set_threshold(100_000)
    # numpy would start a spinning thread on each core, for matrices that are too small to share out.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    heap.is_ours = True
    defer_dataclass_methods()
    # Only its bindings are used, not the HTTP client that it builds on them.
    # On Windows its `__init__` must run: it tells the loader where libcurl is.
    if os.name != "nt":
        defer_package("curl_cffi")
        defer_package("curl_cffi.requests")
