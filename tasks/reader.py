"""The reader's task: one run per deposit."""

from retenu.tasks.retrying_task import attempt_task

read = attempt_task("read", "Fetches, parses and summarises one deposit, and writes its card.")
