"""`python -m jstdci.benchmark` measures speed and memory."""

from .command import main

if __name__ == "__main__":
    main()
