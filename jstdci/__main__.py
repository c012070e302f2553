"""`python -m jstdci` is the `jstdci` command."""

from .cli import main

if __name__ == "__main__":
    main()
