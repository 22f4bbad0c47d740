"""All that each of the reader's steps may use. Anything that is not named here is refused."""

from pathlib import Path

from retenu.home import Home
from retenu.reader.results import Fetched
from retenu.sandbox import confine, network_gate
from retenu.sandbox.forkserver import ForkServer
from retenu.sandbox.step import Step, fork_server
from retenu.settings import Settings
from retenu.system.errors import Code, Failure
from retenu.system.model_hub import linked_folders

_MODULE = "retenu.reader.confined_steps"
FETCH_SECONDS, PARSE_SECONDS, MODEL_SECONDS, SLOW_SECONDS = 120, 600, 3 * 3600, 12 * 3600
PICTURE_SECONDS = 15
_MODEL_SERVERS = {
    "ollama": "http://127.0.0.1:11434",
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
}


def server() -> ForkServer:
    return fork_server(_MODULE)


def fetch(
    settings: Settings, slow: bool, connected: dict[tuple[str, int], str] | None = None
) -> Step:
    seconds = SLOW_SECONDS if slow else FETCH_SECONDS
    late = Failure(Code.FETCH_FAILED, f"the download timed out after {seconds} s", temporary=True)
    gate = network_gate.public_web(settings.allow_hosts)
    return Step(
        seconds, late, gate if connected is None else network_gate.recording(gate, connected)
    )


def parse(settings: Settings, slow: bool, speech_model: Path | None = None) -> Step:
    seconds = SLOW_SECONDS if slow else PARSE_SECONDS
    late = Failure(Code.TOO_LARGE, f"reading it took more than {seconds // 60} minutes")
    if not speech_model:
        return Step(seconds, late)
    confine.refuse_if_exposed([settings.root, Path.home()], [speech_model])
    return Step(seconds, late, read=(speech_model, *linked_folders(speech_model)))


def fetch_picture(settings: Settings, page: Fetched) -> Step:
    late = Failure(Code.FETCH_FAILED, f"the download timed out after {PICTURE_SECONDS} s")
    gate = network_gate.pictures_of(page.url, page.address, settings.allow_hosts)
    return Step(PICTURE_SECONDS, late, gate)


def encode_picture() -> Step:
    return Step(
        PICTURE_SECONDS, Failure(Code.TOO_LARGE, f"decoding it took over {PICTURE_SECONDS} s")
    )


def model_url(settings: Settings) -> str:
    return settings.llm_url or _MODEL_SERVERS[settings.llm_provider or "ollama"]


def ask_model(settings: Settings) -> Step:
    late = Failure(Code.MODEL_FAILED, "the model took more than three hours", temporary=True)
    return Step(MODEL_SECONDS, late, network_gate.only(model_url(settings)))


def speech_models(settings: Settings) -> Path:
    return Home.of(settings).state("reader") / "models"


def fetch_speech_model(settings: Settings) -> Step:
    """This one sees no content, and a hub's mirror may well have a private address."""
    late = Failure(Code.FETCH_FAILED, "the speech model's download timed out", temporary=True)
    folder = speech_models(settings)
    return Step(
        3600,
        late,
        network_gate.anywhere,
        write=(folder,),
        links=True,
    )
