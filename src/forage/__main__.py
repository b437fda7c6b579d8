"""`python -m forage`."""

from forage.faces.cli import main

if __name__ == "__main__":
    main()
