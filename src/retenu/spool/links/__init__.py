"""Tells links, and files of links, from text that only mentions one."""
