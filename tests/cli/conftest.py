from tests.support.command import forage

__all__ = ["forage"]
