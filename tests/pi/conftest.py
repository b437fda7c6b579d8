import pytest

from tests.support import pi as driver
from tests.support.pi_services import Services
from tests.support.pi_terminal import TMUX
from tests.support.pi_worker import Worker


@pytest.fixture
def services(web):
    return Services(web)


@pytest.fixture
def user(tmp_path, services):
    """A user's folders and environment, with every search service on loopback."""
    with driver.Pi(tmp_path) as pi:
        pi.configure(services.config())
        yield pi


@pytest.fixture
def pi(user):
    if driver.MISSING:
        pytest.skip(driver.MISSING)
    return user


@pytest.fixture
def tui(pi):
    if TMUX is None:
        pytest.skip("needs tmux")
    return pi


@pytest.fixture
def worker(user):
    with Worker(user.project, env=user.env) as worker:
        yield worker
