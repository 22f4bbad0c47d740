"""The operating system: errors, durable writes, files that others control."""
