"""Kept sites from `/web`, and a site's answer on the screen."""

import pytest

from tests.support.pi_services import GUIDE, GUIDE_CODE
from tests.support.pi_worker import WorkerError


@pytest.fixture
def site(web):
    web.reply("/docs/timeouts.html", GUIDE)
    index = (
        f"<title>Manual</title><main><p>{'Welcome here. ' * 30}<a href='timeouts.html'>Timeouts</a></main>"
    )
    return web.reply("/docs/", index)


def test_a_site_is_kept_listed_refreshed_and_removed(worker, site):
    assert worker.web("sites").startswith("No site is kept.")
    assert worker.web(f"sites add {site}").startswith(f"Kept {site}: 2 pages")
    assert f"  {site}\n    2 pages · " in worker.web("sites")
    assert worker.web("sites refresh").endswith("0 pages changed.")
    assert worker.web(f"sites remove {site}").startswith(f"Removed {site}: 2 pages")
    with pytest.raises(WorkerError, match="`/web sites` lists them"):
        worker.web(f"sites remove {site}")
    with pytest.raises(WorkerError, match="/web sites add SITE"):
        worker.web("sites add")


def test_a_sites_answer_is_drawn_by_page(worker, site):
    details = worker.tool("web_search", query="cancel work, catch TimeoutError", site=site)["details"]
    assert details["summary"][0] == {"text": "1. Timeouts in asyncio", "tail": "timeouts.html"}
    assert "2 pages" in details["summary"][-1]["text"] and "web_read" not in str(details)
    assert details["view"][0][:2] == ["link", "1. Timeouts in asyncio"]
    assert any(kind == "markdown" and GUIDE_CODE in text for kind, text, _ in details["view"])
    assert worker.call("badge")["text"] == "web: searxng (auto)"


def test_the_model_is_switched_on_only_once_it_is_there(user, worker, services, web):
    user.configure(services.config(f"registries.models_url = '{web.url('/hub')}'"))
    worker.answers["install"] = lambda _: None
    with pytest.raises(WorkerError, match="Nothing was changed"):
        worker.web("sites model on")
    assert "Ranking by meaning is off." in worker.web("sites")
