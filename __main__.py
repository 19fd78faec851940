"""`python -m satmdp`."""

from satmdp.cli import main

if __name__ == "__main__":
    main()
