"""The filer's task: one run per card."""

from retenu.tasks.retrying_task import attempt_task

file = attempt_task("file", "Checks one card, writes its note, and archives its deposit.")
