"""The ledger with its SQL, and read access to the archive. The reader may not import this."""
