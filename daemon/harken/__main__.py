"""`python -m harken`."""

from harken.cli.main import main

main()
