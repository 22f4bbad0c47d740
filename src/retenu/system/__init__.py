"""The operating system: errors, durable writes, child processes."""
