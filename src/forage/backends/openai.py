"""OpenAI's web search tool, with an API key or pi's "Sign in with ChatGPT"."""

from forage.backends._responses import Responses
from forage.backends._responses.request import CONTEXT_SIZE, openai_body, openai_takes_domains
from forage.core import Backend, Context, Endpoint, Findings, Query, Secret, Setting
from forage.vendors.connection import Vendor
from forage.vendors.queries import unapplied

DEFAULT_MODEL = "gpt-6-luna"

KEY = Secret("api_key", env="OPENAI_API_KEY", help="Create one at https://platform.openai.com/api-keys")
MODEL = Setting("model", "", help=f"Default: the active OpenAI model, else {DEFAULT_MODEL}.", project=True)
ENDPOINT = Endpoint("https://api.openai.com")
OPENAI = Vendor(
    "OpenAI",
    "openai",
    "openai",
    "https://api.openai.com/v1",
    ENDPOINT,
    KEY,
    gateway_variable="OPENAI_BASE_URL",
)


async def search(query: Query, ctx: Context) -> Findings:
    connection = await OPENAI.connect(ctx, vendor_key=query.vendor_key)
    model = ctx.setting(MODEL) or connection.active or DEFAULT_MODEL
    answer = await Responses().ask(
        ctx, connection, f"{connection.root}/responses", openai_body(query, ctx, model)
    )
    return answer.findings(model, unapplied(query, domains=openai_takes_domains(query)))


BACKEND = Backend(
    label=OPENAI.label,
    access="vendor",
    endpoint=ENDPOINT,
    search=search,
    settings=(KEY, MODEL, CONTEXT_SIZE),
    availability=OPENAI.availability,
    providers=(OPENAI.provider,),
    rank=15,
    slow=True,
)
