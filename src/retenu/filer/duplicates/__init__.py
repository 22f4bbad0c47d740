"""Whether a deposit repeats, revises or resembles an earlier one."""
