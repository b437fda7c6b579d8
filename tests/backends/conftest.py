from tests.support.backends import services  # noqa: F401
