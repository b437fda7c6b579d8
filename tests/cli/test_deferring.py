import subprocess
import sys

SCRIPT = """
import pickle, sys
from dataclasses import FrozenInstanceError, dataclass, replace
from forage.faces.tuning import tune_process
tune_process()

@dataclass(frozen=True, order=True)
class Point:
    x: int
    y: int = 2

class Named(Point):
    pass

@dataclass(slots=True)
class Cell:
    "Documented, so that nothing asks for its signature."
    value: list

assert Named(1).y == 2 and Point(1) == Point(1) < Point(2) and len({Point(1), Point(1)}) == 1
assert repr(Cell([Point(1)])) == "Cell(value=[Point(x=1, y=2)])"
assert pickle.loads(pickle.dumps(replace(Point(1), y=3))) == Point(1, 3)
try:
    Point(1).x = 2
    sys.exit("not frozen")
except FrozenInstanceError:
    pass
try:
    Cell()
except TypeError as error:
    assert "Cell.__init__()" in str(error), error

import forage.system.wire
assert "curl_cffi.requests.session" not in sys.modules
from curl_cffi import Session, __version__
from curl_cffi.requests import get
assert Session.__module__ == "curl_cffi.requests.session" and __version__[0].isdigit()
"""


def test_what_start_up_puts_off_works_when_it_is_used():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
