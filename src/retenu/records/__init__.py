"""The ledger and the archive as they are read. The reader may not import this."""
