import socket
import subprocess
import sys

import httpx

from retenu.owner.web_page import access


class Served:
    """The page's process, started as `up` starts it."""

    def __init__(self, owner):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port, descriptor = listener.getsockname()[1], listener.fileno()
            command = [sys.executable, "-m", "retenu.owner.web_page", str(descriptor)]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            self.process = subprocess.Popen(command, env=owner.env, pass_fds=[descriptor], **pipes)
        self.url = f"http://127.0.0.1:{self.port}"
        self.link, self.token = access.link(owner.settings, self.port), access.token(owner.settings)
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=60, verify=False)
        self.client.headers["Authorization"] = f"Bearer {self.token}"
        self.get, self.post = self.client.get, self.client.post

    def stop(self):
        self.client.close()
        self.process.terminate()
        return self.process.communicate(timeout=60)
