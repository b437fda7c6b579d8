"""Office, OpenDocument and EPUB files. Their text becomes plain HTML, which the page renderer prints."""
