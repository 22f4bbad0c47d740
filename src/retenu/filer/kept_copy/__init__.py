"""The kept copy: a source's untrusted text, parsed and written anew as Markdown that is inert."""
