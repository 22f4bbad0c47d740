"""A personal memory that holds only what its owner deposits. Every module is internal."""
