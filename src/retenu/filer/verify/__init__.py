"""`retenu verify`: checks the ledger against the archive, or remakes it."""
