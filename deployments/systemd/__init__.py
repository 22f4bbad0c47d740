"""Only the old name of a module that installed units start. See `retenu.install`."""
