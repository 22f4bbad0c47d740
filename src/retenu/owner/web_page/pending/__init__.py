"""The deposits that have no note of their own: waiting, held, repeated or dismissed."""
