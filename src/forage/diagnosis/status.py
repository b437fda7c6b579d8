"""How forage is set up just now. Nothing here touches the network or runs a secret's command."""

import os
import platform
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from forage import backends
from forage.config import sections
from forage.config.files import expanded
from forage.config.importing.predecessors import find_files
from forage.config.layers import Config
from forage.config.salvage import mistakes_in
from forage.config.secrets import variable_in
from forage.core import ForageError, Secret
from forage.core.programs import PROGRAMS
from forage.core.version import VERSION
from forage.runtime.call import Call
from forage.service.searching import Step, chooser, resting, route
from forage.system.proxies import PROXY_VARIABLES, parse_proxy


@dataclass(frozen=True)
class BackendState:
    """`source` is where its credential or address comes from; `remedy` is how to make it usable."""

    id: str
    label: str
    access: str
    usable: bool
    automatic: bool
    source: str = ""
    remedy: str = ""
    resting: str = ""


@dataclass(frozen=True)
class Credential:
    name: str
    masked: str
    origin: str


@dataclass(frozen=True)
class ProxyState:
    """`address` has no credentials, and is empty for a direct route."""

    address: str
    origin: str


@dataclass(frozen=True)
class ProgramState:
    name: str
    path: str | None
    needed_for: str
    install: str


@dataclass(frozen=True)
class Place:
    name: str
    path: str
    note: str = ""


@dataclass(frozen=True)
class Status:
    """`backend` is the configured choice, and `route` what `auto` would try."""

    version: str
    python: str
    search: bool
    fetch: bool
    backend: str
    route: Sequence[Step]
    backends: Sequence[BackendState]
    credentials: Sequence[Credential]
    proxies: Sequence[ProxyState]
    no_proxy: str
    programs: Sequence[ProgramState]
    files: Sequence[Place]
    predecessors: Sequence[Place]
    warnings: Sequence[str]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def status(call: Call) -> Status:
    config = call.config
    states = backend_states(call)
    proxies, proxy_warnings = _proxies(config)
    programs = _programs(call)
    found = find_files(call.caller.cwd, config.env)
    return Status(
        version=VERSION,
        python=platform.python_version(),
        search=call.is_on("search"),
        fetch=call.is_on("fetch"),
        backend=config.get("search", sections.SEARCH_BACKEND),
        route=route(call),
        backends=states,
        credentials=list(_credentials(call)),
        proxies=proxies,
        no_proxy=config.env.get("no_proxy") or config.env.get("NO_PROXY", ""),
        programs=programs,
        files=list(_files(call)),
        predecessors=[Place(file.predecessor.name, str(file.path)) for file in found],
        warnings=[
            *map(str, mistakes_in(config)),
            *config.warnings,
            *proxy_warnings,
            *_warnings(call, states, programs),
        ],
    )


def backend_states(call: Call) -> list[BackendState]:
    """Those in `auto`'s chain, in its order; then the other usable ones; then the rest."""
    choices = chooser(call)
    chain = [candidate.id for candidate in choices.auto()]
    states = []
    for id, backend in backends.catalog().items():
        if candidate := choices.candidate(id):
            access, source = candidate.availability.access, candidate.availability.source
            rest = resting(call, candidate)
            states.append(BackendState(id, backend.label, access, True, id in chain, source, resting=rest))
        else:
            remedy = choices.unusable(id).hint
            states.append(BackendState(id, backend.label, backend.access, False, False, remedy=remedy))
    return sorted(states, key=lambda s: (chain.index(s.id) if s.automatic else len(chain), not s.usable))


def _credentials(call: Call) -> Iterator[Credential]:
    for entry in call.config.entries():
        if isinstance(entry.setting, Secret) and entry.value:
            yield Credential(entry.key, str(entry.value), entry.origin or "")
    served = {provider for backend in backends.catalog().values() for provider in backend.providers}
    for provider, login in sorted(call.caller.host.logins.items()):
        if provider in served:
            yield Credential(provider, "login" if login == "oauth" else "key", "pi")


def _proxies(config: Config) -> tuple[list[ProxyState], list[str]]:
    if own := next(config.layers("network", sections.PROXY), None):
        chosen = [own]
    else:
        used = {name: config.env[name] for name in PROXY_VARIABLES if config.env.get(name, "").strip()}
        chosen = [(url, name) for name, url in used.items() if name.islower() or name.lower() not in used]
    proxies, warnings = [], []
    for url, origin in chosen:
        try:
            proxies.append(ProxyState(url and parse_proxy(url, origin).shown, origin))
        except ForageError as error:
            proxies.append(ProxyState("not valid", origin))
            warnings.append(str(error))
    return proxies, warnings


def _programs(call: Call) -> list[ProgramState]:
    ctx = call.context("programs")
    return [ProgramState(p.name, ctx.which(p), p.needed_for, p.install) for p in PROGRAMS]


def _files(call: Call) -> Iterator[Place]:
    user, project = call.config.user_path, call.config.project_path
    yield Place("config", str(user), "" if user.exists() else "not created yet")
    if not os.path.isfile(project):  # noqa: PTH113  It never raises.
        yield Place("project", str(project), "none")
    elif call.caller.trusted:
        yield Place("project", str(project))
    else:
        yield Place(
            "project", str(project), "ignored: pi does not trust this folder; run `/trust` in pi here"
        )
    yield Place("store", str(call.store.root))


def _warnings(call: Call, states: Sequence[BackendState], programs: Sequence[ProgramState]) -> Iterator[str]:
    config = call.config
    for section in ("search", "fetch") if config.get("", sections.MASTER_SWITCH) else ("",):
        try:
            call.require(section)
        except ForageError as error:
            yield error.message
    named = config.get("search", sections.SEARCH_BACKEND).split(",")
    for state in states:
        if state.id in named and not state.usable:
            yield f"`search.backend` names {state.id}, which is not set up. {state.remedy}"
    if "auto" in named and not any(state.automatic for state in states):
        yield "No backend in `search.order` is set up, so every search fails."
    yield from _unset_variables(config)
    yield from _bad_paths(call)
    for program in programs:
        if not program.path and config.get("programs", sections.PROGRAM_PATHS[program.name]):
            yield f"`programs.{program.name}` does not name a program that can be run."


def _bad_paths(call: Call) -> Iterator[str]:
    if call.config.get("store", sections.STORE_DIR):
        there = next(filter(os.path.exists, (call.store.root, *call.store.root.parents)), call.store.root)
        if not (there.is_dir() and os.access(there, os.W_OK)):
            yield f"`store.dir` cannot be used: {there} is not a folder that can be written."
    ca_file = call.config.get("network", sections.CA_FILE)
    if ca_file and not os.path.isfile(expanded(ca_file)):  # noqa: PTH113  It never raises.
        yield "`network.ca_file` does not name a file."


def _unset_variables(config: Config) -> Iterator[str]:
    for entry in config.entries():
        if isinstance(entry.setting, Secret) and entry.origin not in entry.setting.env:
            variable = variable_in(str(config.get(*config.schema.find(entry.key))))
            if variable and not config.env.get(variable, "").strip():
                yield f"`{entry.key}` names a variable that is not set."
