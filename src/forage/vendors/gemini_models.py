"""Apart from the client, because every fetch loads the video reader's settings."""

DEFAULT_MODEL = "gemini-3.6-flash"
