"""`python -m pytest_checks_of_checks` is the `checks-of-checks` command."""

from ._cli.main import console

if __name__ == "__main__":
    console()
