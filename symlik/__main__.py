"""`python -m symlik`."""

from symlik.cli import main

if __name__ == "__main__":
    main()
