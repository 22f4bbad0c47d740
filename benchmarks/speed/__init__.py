"""How fast the whole path is. Run `make bench`; docs/performance.md has the method."""
