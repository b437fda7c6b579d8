import asyncio
import base64
import random
import shutil
import sys
import threading

import pytest

from forage.core import ForageError
from forage.core.programs import GIT
from tests.support.git_remote import Link, Submodule

REPO = "https://github.com/acme/widget"
FILES = {
    "README.md": "# Widget\n\nSpins.\n\n```sh\n# install\nmake\n```\n",
    "src/spin.py": "def spin():\r\n\treturn 1\r\n",
    "src/README.rst": "Source\n======\n",
}
TOKEN = "ghp_" + "t0ken" * 7
posix = pytest.mark.skipif(sys.platform == "win32", reason="uses a shell script")


def clone(sites, ref="main", name="widget"):
    return sites.folder / "store/clones/github.com/acme" / f"{name}@{ref}"


def visible(sites):
    return sorted(path.name for path in clone(sites).parent.iterdir() if path.suffix != ".lock")


def serve_listing(sites, size=10):
    api = "/api/repos/acme/widget"
    sites.reply(api, {"size": size, "default_branch": "main", "description": "A widget"})
    sites.reply(f"{api}/git/trees/main", {"tree": [{"path": path, "type": "blob"} for path in FILES]})
    sites.reply(f"{api}/contents", [{"path": "README.md", "type": "file"}, {"path": "src", "type": "dir"}])
    sites.reply("/raw/acme/widget/main/README.md", FILES["README.md"])


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


async def test_repository_gives_tree_readme_and_a_folder_of_exact_files(sites, remote):
    commit = remote.commit("acme/widget", FILES | {".gitattributes": "* text eol=lf ident"})
    serve_listing(sites)

    page = await sites.fetch(REPO, budget=4000)

    assert page.markdown == (
        f"# acme/widget\n\nA widget · `main` · commit {commit[:12]}\n\n## Files\n\n"
        "```\nsrc/\n  README.rst\n  spin.py\n.gitattributes\nREADME.md\n```\n\n"
        "## README.md\n\n### Widget\n\nSpins.\n\n```sh\n# install\nmake\n```"
    )
    assert str(clone(sites)) in page.text
    assert (clone(sites) / "src/spin.py").read_bytes() == FILES["src/spin.py"].encode()
    assert (clone(sites) / ".git/shallow").exists()


@pytest.mark.parametrize(
    ("rest", "folder", "marker"),
    [
        ("feat/x/src", "feat%2Fx", "slashed"),
        ("refs/heads/feat/x/src", "feat%2Fx", "slashed"),
        ("v1/src", "v1", "tagged"),
        ("pkg/v2/src", "pkg%2Fv2", "longest"),
        ("HEAD/src", "main", "default"),
    ],
)
async def test_ref_is_told_from_path(sites, remote, rest, folder, marker):
    remote.commit("acme/widget", {"src/tagged": ""}, tag="v1")
    remote.commit("acme/widget", {"src/longest": ""}, tag="pkg/v2")
    remote.commit("acme/widget", {"src/default": ""})
    remote.commit("acme/widget", {"src/slashed": ""}, branch="feat/x")
    remote.commit("acme/widget", {"v2/src/shorter": ""}, branch="pkg")

    page = await sites.fetch(f"{REPO}/tree/{rest}")

    assert f"```\n{marker}\n```" in page.markdown
    assert str(clone(sites, folder) / "src") in page.text


@pytest.mark.parametrize("length", [40, 7])
async def test_old_commit_is_cloned(sites, remote, length):
    old = remote.commit("acme/widget", {"old.txt": "1"})
    remote.commit("acme/widget", {"new.txt": "2"})
    sites.reply(f"/api/repos/acme/widget/commits/{old[:7]}", old)

    await sites.fetch(f"{REPO}/tree/{old[:length]}")

    assert (clone(sites, old) / "old.txt").read_text() == "1"


@pytest.mark.parametrize(
    ("url", "said"),
    [
        (f"{REPO}/tree/nope/src", "no branch, tag or commit"),
        (f"{REPO}/tree/main/nope", "no file or folder 'nope'"),
        (f"{REPO}/tree/{'a' * 40}", "no such commit"),
        (f"{REPO}s", "GITHUB_TOKEN"),
    ],
)
async def test_what_is_missing_is_named(sites, remote, url, said):
    remote.commit("acme/widget", FILES)
    with pytest.raises(ForageError, match=said) as caught:
        await sites.fetch(url)
    assert caught.value.kind == "not_found"


async def test_tree_address_of_a_file_and_blob_address_of_a_folder_both_work(sites, remote):
    remote.commit("acme/widget", FILES)
    sites.reply("/raw/acme/widget/main/src/spin.py", "pass\n")
    sites.reply("/api/repos/acme/widget/git/matching-refs/heads/main", [{"ref": "refs/heads/main"}])
    sites.reply("/api/repos/acme/widget/contents/src", [{"path": "src/spin.py", "type": "file"}])

    assert (await sites.fetch(f"{REPO}/tree/main/src/spin.py")).markdown == "```python\npass\n```"
    assert "```rst\nSource\n======\n```" in (await sites.fetch(f"{REPO}/blob/main/src")).markdown


async def test_clone_is_reused_then_refreshed(sites, remote):
    remote.commit("acme/widget", FILES)
    await sites.fetch(REPO)
    remote.commit("acme/widget", {"README.md": "Second"})
    remote.requests.clear()

    assert "Spins" in (await sites.fetch("https://github.com/ACME/Widget.git")).markdown
    assert remote.requests == []
    assert "Second" in (await sites.fetch(REPO, refresh=True)).markdown
    assert not (clone(sites) / "src").exists()

    sites.set({"readers.github.recheck_seconds": 0})
    await sites.fetch(REPO)
    assert remote.downloads == 2
    remote.commit("acme/widget", {"README.md": "Third"})
    assert "Third" in (await sites.fetch(REPO)).markdown
    assert visible(sites) == ["widget@main"]


async def test_pruned_or_damaged_clone_comes_back(sites, remote):
    remote.commit("acme/widget", FILES)
    await sites.fetch(REPO)
    shutil.rmtree(clone(sites))
    await sites.fetch(REPO)
    (clone(sites) / "src/spin.py").unlink()
    await sites.fetch(REPO, refresh=True)
    assert (clone(sites) / "src/spin.py").exists()


async def test_failed_refresh_keeps_the_clone(sites, remote):
    remote.commit("acme/widget", FILES)
    await sites.fetch(REPO)
    remote.failing = True

    page = await sites.fetch(REPO, refresh=True)

    assert "Spins" in page.markdown
    assert "could not be refreshed" in page.text


async def test_parallel_calls_and_processes_download_once(sites, remote):
    remote.commit("acme/widget", FILES)
    program = (
        "import asyncio, pathlib, sys\n"
        "from forage import runtime\nfrom forage.service import fetching\n"
        "call = runtime.Runtime(pathlib.Path(sys.argv[1])).call()\n"
        "asyncio.run(fetching.obtain(call, sys.argv[2]))"
    )
    remote.hold_downloads = threading.Event()
    other = await asyncio.create_subprocess_exec(sys.executable, "-c", program, sites.config_path, REPO)
    while not remote.downloads and other.returncode is None:
        await asyncio.sleep(0.02)
    calls = asyncio.gather(
        *(sites.fetch(url) for url in (REPO, f"{REPO}/tree/main", f"{REPO}/tree/main/src"))
    )
    await asyncio.sleep(0.3)
    remote.hold_downloads.set()

    assert all("spin.py" in page.markdown for page in await calls)
    assert await other.wait() == 0
    assert remote.downloads == 1
    assert visible(sites) == ["widget@main"]


async def test_cancelled_clone_leaves_nothing(sites, remote):
    remote.commit("acme/widget", FILES)
    remote.hold_downloads = threading.Event()
    call = asyncio.create_task(sites.fetch(REPO))
    while not remote.downloads and not call.done():
        await asyncio.sleep(0.02)
    call.cancel()
    await asyncio.gather(call, return_exceptions=True)
    remote.hold_downloads.set()

    assert visible(sites) == []
    assert "Spins" in (await sites.fetch(REPO)).markdown


async def test_slow_clone_leaves_time_for_the_listing(sites, remote):
    remote.commit("acme/widget", FILES)
    remote.hold_downloads = threading.Event()
    serve_listing(sites)
    sites.set({"fetch.slow_timeout": 5})

    page = await sites.fetch(REPO)
    remote.hold_downloads.set()

    assert "Spins" in page.markdown
    assert "took too long" in page.text


async def test_repository_over_the_limit_is_listed_and_says_so(sites, remote):
    remote.commit("acme/widget", FILES)
    serve_listing(sites, size=351 * 1024)

    page = await sites.fetch(REPO)

    assert "over 350 MB" in page.text
    assert "```\nsrc/\nREADME.md\n```" in page.markdown
    assert "Spins" in page.markdown
    assert remote.downloads == 0


@pytest.mark.parametrize(
    "big", [random.Random(0).randbytes(1_200_000), bytes(1_200_000)], ids=["packed", "unpacked"]
)
async def test_limit_holds_when_the_api_understates_the_size(sites, remote, big):
    remote.commit("acme/widget", FILES | {"big": big})
    serve_listing(sites)
    sites.set({"readers.github.max_repo_mb": 1})

    assert "over 1 MB" in (await sites.fetch(REPO)).text
    assert visible(sites) == []


async def test_clone_needs_no_api_quota(sites, remote):
    remote.commit("acme/widget", FILES)
    sites.reply("/api/repos/acme/widget", {}, 403, {"x-ratelimit-remaining": "0"})
    assert str(clone(sites)) in (await sites.fetch(REPO)).text


async def test_without_git_only_the_local_copy_is_lost(sites, monkeypatch):
    serve_listing(sites)
    monkeypatch.setenv("PATH", str(sites.folder))

    page = await sites.fetch(REPO)

    assert "  spin.py" in page.markdown
    assert "Spins" in page.markdown
    assert GIT.install in page.text


async def test_links_stay_inside_and_submodules_are_not_fetched(sites, remote):
    secret = sites.folder / "secret.txt"
    secret.write_text("not for the agent")
    files = {
        "README.md": Link("docs/intro.md"),
        "docs/intro.md": "Linked intro",
        "docs/README.md": Link(str(secret)),
        "up": Link("../../../../.."),
        "lib": Submodule("1" * 40),
        ".gitmodules": f'[submodule "lib"]\npath = lib\nurl = {remote.url}/acme/lib.git\n',
    }
    remote.commit("acme/widget", files)

    root, docs = await sites.fetch(REPO), await sites.fetch(f"{REPO}/tree/main/docs")

    assert "Linked intro" in root.markdown
    assert "1 submodule" in root.text
    assert "not for the agent" not in docs.text
    assert not any(path.is_symlink() for path in clone(sites).rglob("*"))
    assert not any("lib.git" in request.path for request in remote.requests)


async def test_path_that_climbs_out_is_never_written(sites, remote):
    blob = remote.git("acme/widget", "hash-object", "-w", "--stdin", stdin=b"x")
    tree = remote.git("acme/widget", "mktree", stdin=f"100644 blob {blob}\tescaped\n".encode())
    tree = remote.git("acme/widget", "mktree", stdin=f"040000 tree {tree}\t..\n".encode())
    commit = remote.git(
        "acme/widget", "-c", "user.name=t", "-c", "user.email=t@t", "commit-tree", "-m.", tree
    )
    remote.git("acme/widget", "update-ref", "refs/heads/main", commit)
    serve_listing(sites)

    assert "was not made" in (await sites.fetch(REPO)).text
    assert list(sites.folder.rglob("escaped")) == []


@posix
async def test_users_git_config_neither_runs_programs_nor_reroutes(sites, remote, monkeypatch):
    remote.commit("acme/widget", FILES | {".gitattributes": "* filter=lfs"})
    home, ran = sites.folder / "git-home", sites.folder / "ran"
    hook = script(home / "post-checkout", f"touch {ran}")
    (home / ".gitconfig").write_text(
        f'[core]\nhooksPath = {home}\naskPass = {hook}\n[filter "lfs"]\nsmudge = {hook}\n'
        f'[http]\nproxy = {sites.url}\n[url "{sites.url}/elsewhere"]\ninsteadOf = {remote.url}\n'
    )
    variables = {"HOME": home, "GIT_CONFIG_GLOBAL": home / ".gitconfig", "GIT_DIR": home, "GIT_ASKPASS": hook}
    variables |= {"SSH_ASKPASS": hook, "GIT_CONFIG_PARAMETERS": f"'http.proxy={sites.url}'"}
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))

    assert "Spins" in (await sites.fetch(REPO)).markdown
    assert not any("info/refs" in request.path for request in sites.requests)
    with pytest.raises(ForageError):
        await sites.fetch(f"{REPO}-private")
    assert not ran.exists()


async def test_git_goes_through_the_proxy_and_never_round_it(sites, remote, monkeypatch):
    remote.commit("acme/widget", FILES)
    monkeypatch.delenv("NO_PROXY")

    with pytest.raises(ForageError):
        await sites.fetch(REPO)

    assert sites.asked(f"{remote.url}/acme/widget.git/info/refs")
    assert remote.requests == []


async def test_git_follows_no_redirect_but_a_renamed_repository_is_found(sites, remote):
    remote.commit("acme/gadget", FILES)
    remote.moved["acme/widget"] = f"{sites.url}/elsewhere"
    sites.reply("/api/repos/acme/widget", {}, 301, {"Location": "/api/repositories/1"})
    sites.reply("/api/repositories/1", {"full_name": "acme/gadget", "size": 1})

    page = await sites.fetch(REPO)

    assert str(clone(sites, name="gadget")) in page.text
    assert "acme/widget is now acme/gadget" in page.text
    assert sites.asked("/elsewhere") == []


@posix
async def test_token_opens_a_private_repository_and_is_written_nowhere(sites, remote, monkeypatch):
    remote.commit("acme/widget", FILES)
    remote.token = TOKEN
    monkeypatch.setenv("GH_TOKEN", TOKEN)
    monkeypatch.setenv("GIT_TRACE_CURL", str(sites.folder / "trace"))
    argv = sites.folder / "argv"
    sites.set({"programs.git": script(sites.folder / "git", f'echo "$@" >> {argv}; exec git "$@"')})

    assert "Spins" in (await sites.fetch(REPO)).markdown

    assert "fetch" in argv.read_text()
    written = b"".join(path.read_bytes() for path in sites.folder.rglob("*") if path.is_file())
    assert TOKEN.encode() not in written
    assert base64.b64encode(f"x-access-token:{TOKEN}".encode()) not in written


@posix
async def test_a_git_whose_default_hash_is_sha256_clones_too(sites, remote):
    remote.commit("acme/widget", FILES)
    newer = 'GIT_DEFAULT_HASH=${GIT_DEFAULT_HASH:-sha256} exec git "$@"'
    sites.set({"programs.git": script(sites.folder / "git", newer)})
    await sites.fetch(REPO)
    assert (clone(sites) / "src/spin.py").exists()


async def test_public_repository_is_cloned_without_the_token(sites, remote, monkeypatch):
    remote.commit("acme/widget", FILES)
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    await sites.fetch(REPO)
    assert remote.downloads == 1
    assert not any("Authorization" in request.headers for request in remote.requests)


async def test_mirror_for_git_alone_is_not_given_the_token(sites, remote, monkeypatch):
    remote.commit("acme/widget", FILES)
    remote.token = TOKEN
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    sites.set({"readers.github.base_url": None})

    with pytest.raises(ForageError):
        await sites.fetch(REPO)

    assert remote.requests
    assert not any("Authorization" in request.headers for request in remote.requests)
