"""The reader's task: one run per deposit."""

from retenu.tasks.attempt import attempt_task

read = attempt_task("read", "Fetches, parses and summarises one deposit, and writes its card.")
