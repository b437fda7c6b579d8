"""`host.json`, which the extension reads too."""

import json
from pathlib import Path
from typing import Any

HOST: dict[str, Any] = json.loads(Path(__file__).with_name("host.json").read_bytes())
