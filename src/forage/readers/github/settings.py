"""The section `readers.github`."""

from forage.core import Endpoint, Secret, Setting

SITE = "https://github.com"
API = "https://api.github.com"
RAW = "https://raw.githubusercontent.com"
RAW_GISTS = "https://gist.githubusercontent.com"

TOKEN = Secret(
    "token",
    env=("GITHUB_TOKEN", "GH_TOKEN"),
    help="Opens private repositories, and allows 5,000 API requests an hour instead of 60.",
)
USE_GH = Setting("use_gh", True, help="Without a token, use the login of the `gh` program.")
CLONE = Setting("clone", True, help="Clone repositories, so that their files can be searched.", project=True)
MAX_REPO_MB = Setting(
    "max_repo_mb", 350, help="A larger repository is listed through the API, not cloned.", limits=(1, 100_000)
)
RECHECK_SECONDS = Setting(
    "recheck_seconds",
    300,
    help="How long a clone is used before GitHub is asked whether its branch has moved.",
    limits=(0, 31_536_000),
    project=True,
)
API_URL = Endpoint(API, help="Replaces the API's origin.")
RAW_URL = Endpoint(RAW, RAW_GISTS, name="raw_url", help="Replaces the origin of raw files.")
GIT_URL = Endpoint(SITE, name="git_url", help="Replaces the origin that git clones from.")

SETTINGS = (TOKEN, USE_GH, CLONE, MAX_REPO_MB, RECHECK_SECONDS, API_URL, RAW_URL, GIT_URL)
