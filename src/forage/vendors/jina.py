"""What Jina's search and its reader share."""

from forage.core import Secret

KEY = Secret("api_key", env="JINA_API_KEY", help="Create one at https://jina.ai/api-dashboard")
