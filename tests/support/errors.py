"""Catching the error that a test expects."""

import pytest

from forage import ForageError


async def failure(work):
    """What awaiting `work` raises, which must name a next step."""
    with pytest.raises(ForageError) as caught:
        await work
    assert caught.value.hint
    return caught.value
