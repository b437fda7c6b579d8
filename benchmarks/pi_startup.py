"""What forage adds to pi's start-up and to every prompt, beside pi-web-access.

Run `scripts/node-tools` first. The peer is installed from npm into .cache/pi-web-access. POSIX only.
"""

import argparse
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.support.pi import BIN, MISSING, ROOT, Pi

PEER = "pi-web-access@0.48.0"
PEER_HOME = ROOT / ".cache/pi-web-access"
PROMPT_TARGET = 3500


def install_peer() -> Path:
    """With `pi install`, as users do: in a node_modules beside pi it starts far more slowly."""
    package = PEER_HOME / "npm/node_modules/pi-web-access"
    if not package.exists():
        env = {**os.environ, "PI_CODING_AGENT_DIR": str(PEER_HOME), "PATH": f"{BIN}:{os.environ['PATH']}"}
        subprocess.run([BIN / "pi", "install", f"npm:{PEER}"], env=env, check=True, stdout=sys.stderr)
    return package


def cpu_of_one_turn(pi: Pi) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    pi.execute(pi.command("--no-session", "-p", "Hello"))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def prompt_size(pi: Pi) -> int:
    tools = pi.model.requests[-1]["tools"]
    return len(json.dumps(tools, separators=(",", ":"), ensure_ascii=False)) + len(pi.model.system_prompt)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    rounds = parser.parse_args().rounds
    if MISSING:
        sys.exit(MISSING)
    setups = {
        "pi alone": [],
        "forage": [ROOT],
        "forage, with a config file": [ROOT],
        "forage, with x_search": [ROOT],
        "pi-web-access": [install_peer()],
    }
    with ExitStack() as stack:
        pis = {}
        for name, extensions in setups.items():
            pis[name] = stack.enter_context(Pi(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
            pis[name].extensions = extensions
        pis["forage, with a config file"].configure("[search]\nenabled = true\n")
        pis["forage, with x_search"].env["XAI_API_KEY"] = "unused"
        for pi in pis.values():
            # Twice, to fill pi's compile caches and forage's cached answer.
            cpu_of_one_turn(pi)
            cpu_of_one_turn(pi)
        # Paired within a round and shuffled, so that a change in the machine's load affects all alike.
        orders = [random.Random(seed).sample(list(pis), len(pis)) for seed in range(rounds)]
        samples = [{name: cpu_of_one_turn(pis[name]) for name in order} for order in orders]
        sizes = {name: prompt_size(pi) - prompt_size(pis["pi alone"]) for name, pi in pis.items()}

    added = {name: statistics.median(s[name] - s["pi alone"] for s in samples) for name in setups}
    print(f"pi alone: {statistics.median(s['pi alone'] for s in samples):.0f} ms of CPU, median of {rounds}")
    print(f"{'':28}{'added CPU':>12}{'of the peer':>13}{'added characters':>18}")
    for name in list(setups)[1:]:
        print(f"{name:28}{added[name]:9.0f} ms{added[name] / added['pi-web-access']:13.2f}{sizes[name]:18,}")
    ours = [name for name in setups if name.startswith("forage")]
    quick = all(added[name] < added["pi-web-access"] for name in ours)
    small = all(sizes[name] < PROMPT_TARGET for name in ours)
    print(f"Target, less CPU than the peer: {'met' if quick else 'MISSED'}")
    print(f"Target, under {PROMPT_TARGET:,} characters: {'met' if small else 'MISSED'}")


if __name__ == "__main__":
    main()
