"""How fast the whole path is. Run `make bench`; docs/measurements.md has the method."""
