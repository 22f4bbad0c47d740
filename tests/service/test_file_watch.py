"""The watcher rests while a batch changes the folders."""

import anyio

from retenu.deployments.file_watch import wake_on_change

_GIVE_UP_SECONDS = 60


class Listener:
    """Notes what was in the folder at each wake-up."""

    def __init__(self, folder):
        self.folder, self.seen = folder, []

    def set(self):
        self.seen.append({path.name for path in self.folder.iterdir()})


def test_the_next_wake_up_comes_only_after_the_rest(tmp_path):
    listener, names = Listener(tmp_path), {f"{number}.txt" for number in range(20)}

    async def watch():
        async def rest():
            if len(listener.seen) > 1:
                tasks.cancel_scope.cancel()
                return
            for name in names:
                (tmp_path / name).touch()
                await anyio.lowlevel.checkpoint()

        with anyio.fail_after(_GIVE_UP_SECONDS):
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(wake_on_change, [tmp_path], [listener], rest)
                while not listener.seen:  # nothing tells us when the watch has begun
                    (tmp_path / "first").touch()
                    await anyio.sleep(0.05)

    anyio.run(watch)
    assert listener.seen == [{"first"}, {"first", *names}]
