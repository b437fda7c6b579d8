from tests.support.backends import services  # noqa: F401
from tests.support.replay import replay  # noqa: F401
