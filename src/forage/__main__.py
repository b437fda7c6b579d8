"""`forage` and `python -m forage`."""

from typing import NoReturn

from forage.faces.tuning import tune_process


def main() -> NoReturn:
    tune_process()  # Before the imports, which it makes cheaper.
    from forage.faces import cli

    cli.main()


if __name__ == "__main__":
    main()
