"""An OpenAPI description as a reference manual."""
