# The one definition of the deployments. Each worker registers its own when it starts.
# To add `schedules` or `tags`, see "Schedules and tags" in docs/running.md.
name: retenu
pull: []

definitions:
  one_at_a_time: &one_at_a_time
    limit: 1
    # CANCEL_NEW would lose the wake-up of a deposit that arrives as a run ends.
    collision_strategy: ENQUEUE

deployments:
  - name: drain
    entrypoint: retenu.flows.reader.reader
    description: Makes a card for each deposit in the inbox.
    work_pool: {name: reader}
    concurrency_limit: *one_at_a_time

  - name: transcribe
    entrypoint: retenu.flows.reader.reader
    description: Reads recordings and long scans, so that they delay no other deposit.
    parameters: {slow: true}
    work_pool: {name: reader}
    concurrency_limit: *one_at_a_time

  - name: summarise
    entrypoint: retenu.flows.reader.reader
    description: Asks the language model, if one is set, so that it delays no fetch or read.
    parameters: {model: true}
    work_pool: {name: reader}
    concurrency_limit: *one_at_a_time

  - name: drain
    entrypoint: retenu.flows.filer.filer
    description: Files each card of the exchange as a note, and archives its deposit.
    work_pool: {name: filer}
    concurrency_limit: *one_at_a_time
