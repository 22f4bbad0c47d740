"""Where a Prefect server of ours listens, its password, and the settings of its clients."""

import os
import secrets
from dataclasses import dataclass
from pathlib import Path

from retenu.home import Home
from retenu.system import durable, untrusted_files
from retenu.system.errors import Code, Failure

# For a server, a worker and the prefect command alike.
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}


@dataclass(frozen=True)
class Connection:
    """The address and the password are two plain files in the server's own folder."""

    folder: Path

    @classmethod
    def of(cls, home: Home, side: str | None = None) -> "Connection":
        """A side's own server if it has one, as after `retenu install`."""
        own = home.state(f"{side}-server")
        return cls(own if side and own.is_dir() else home.state("server"))

    @classmethod
    def has_own_server(cls, home: Home, side: str) -> bool:
        return cls.of(home, side) != cls.of(home)

    @property
    def password_file(self) -> Path:
        return self.folder / "password"

    @property
    def database(self) -> Path:
        return self.folder / "prefect.db"

    @property
    def url(self) -> str:
        return self._read(self.folder / "url")

    @property
    def password(self) -> str:
        return self._read(self.password_file)

    def prepare(self, port: int) -> None:
        durable.make_folder(self.folder, 0o700)
        if not os.path.lexists(self.password_file):
            password = f"retenu:{secrets.token_urlsafe(24)}\n".encode()
            durable.publish(self.password_file, password, key="password", mode=0o600)
        url = f"http://127.0.0.1:{port}\n".encode()
        durable.publish(self.folder / "url", url, key="url", replace=True)

    def exports(self) -> dict[str, str]:
        return {"PREFECT_API_URL": f"{self.url}/api", "PREFECT_API_AUTH_STRING": self.password}

    def _read(self, path: Path) -> str:
        try:
            # A side's account could put a symbolic link here.
            with untrusted_files.open_regular(path) as file:
                return file.read(4096).decode(errors="replace").strip()
        except FileNotFoundError:
            message = f"{self.folder.parent.parent} has no Prefect server yet"
            raise Failure(Code.NO_SERVER, message) from None
