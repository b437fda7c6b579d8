"""The worker's JSON-RPC, over the real process's pipes."""

import json
import os
import signal
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forage.faces.pi_worker import protocol
from forage.faces.pi_worker.methods import METHODS
from tests.support.pi_worker import LAUNCHER, Worker, WorkerError

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)
# Those that neither write nor send, whatever their params.
OFFLINE = ["profile", "badge", "activity", "sources", "source"]


def isolated(folder):
    return Worker(folder, env={"HOME": str(folder), "PATH": os.defpath})


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    with isolated(tmp_path_factory.mktemp("worker")) as worker:
        yield worker


@settings(max_examples=60)
@given(st.binary(max_size=60) | JSON.map(lambda value: json.dumps(value).encode()))
def test_any_line_leaves_the_worker_serving(idle, line):
    idle.write(line + b"\n")
    assert idle.call("activity") == []


@settings(max_examples=60)
@given(st.fixed_dictionaries({}, optional=dict.fromkeys(["method", "params", "result", "error"], JSON)))
def test_any_envelope_leaves_the_worker_serving(idle, message):
    idle.send(id="odd", **message)
    idle.send(**message)
    assert idle.call("activity") == []


@settings(max_examples=80)
@given(
    st.sampled_from(OFFLINE),
    JSON | st.fixed_dictionaries({}, optional=dict.fromkeys(["model", "logins", "session", "names"], JSON)),
    JSON,
)
def test_params_of_any_shape_get_a_result_or_an_expected_error(idle, method, context, id):
    try:
        idle.call(method, context=context, id=id)
    except WorkerError as error:
        assert error.kind in ("bad_request", "not_found"), error


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(OFFLINE), st.integers(0, 2)), min_size=1, max_size=8), st.data())
def test_each_request_gets_one_reply_however_it_is_cut_up_or_cancelled(idle, calls, data):
    first = len(idle.seen)
    ids = [f"{first}\u2028é{n}" for n in range(len(calls))]
    messages = []
    for id, (method, cancels) in zip(ids, calls, strict=True):
        messages.append({"id": id, "method": method, "params": {"context": idle.context, "id": "none"}})
        messages += [{"method": "cancel", "params": {"call": id}}] * cancels
    stream = "".join(json.dumps(message, ensure_ascii=False) + "\r\n" for message in messages).encode()
    cuts = sorted(data.draw(st.lists(st.integers(0, len(stream)), max_size=6)))
    for start, end in zip([0, *cuts], [*cuts, len(stream)], strict=True):
        idle.write(stream[start:end])

    while not {message["id"] for message in idle.seen[first:]} >= set(ids):
        idle.receive()
    idle.call("activity")

    assert sorted(message["id"] for message in idle.seen[first:-1]) == sorted(ids)


def test_bad_messages_get_the_standard_codes(idle):
    idle.call("activity")
    lines = {
        b"{nope": protocol.PARSE_ERROR,
        b"[" * 100_000: protocol.PARSE_ERROR,
        b"[]": protocol.INVALID_REQUEST,
        b'{"id": "a", "method": "tool", "params": []}': protocol.INVALID_REQUEST,
        b'{"id": "b", "method": "_call"}': protocol.UNKNOWN_METHOD,
        b" " * (2 * protocol.LINE_LIMIT) + b"{}": protocol.INVALID_REQUEST,
    }
    for line, code in lines.items():
        idle.write(line + b"\n")
        assert idle.receive()["error"]["code"] == code
    assert idle.call("activity") == []
    assert idle.seen[-2]["error"]["message"] == "The message is over 16 MiB."


def test_a_failure_carries_its_kind_and_hint(idle):
    with pytest.raises(WorkerError, match=r"`limit` must be .* 1 to 20\. Correct it") as failure:
        idle.tool("web_search", query="q", limit=99)
    assert failure.value.kind == "bad_request"


def test_modules_in_the_project_are_not_imported(tmp_path):
    (tmp_path / "json.py").write_text("raise SystemExit('imported from the project')")
    with isolated(tmp_path) as worker:
        assert worker.call("activity") == []
        assert worker.close() == 0


def test_a_python_without_the_dependencies_is_told_what_to_do():
    done = subprocess.run([sys.executable, "-I", "-S", LAUNCHER], input="", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "install forage's requirements.txt" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_signal_stops_it_quietly(tmp_path):
    with isolated(tmp_path) as worker:
        worker.call("activity")
        worker.process.send_signal(signal.SIGINT)
        assert worker.process.wait(30) == 0
        assert worker.stderr == ""


def test_the_manual_lists_every_method(request):
    manual = (request.config.rootpath / "docs/pi.md").read_text(encoding="utf-8")
    assert [method for method in METHODS if f"`{method}`" not in manual] == []
