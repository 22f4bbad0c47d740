import hashlib
import json
import os
import ssl
import subprocess
import sys
from pathlib import Path

import certifi
import pytest

from retenu.reader.detour import Need
from retenu.reader.sources.input import Video
from retenu.reader.sources.speech import transcribe
from retenu.reader.sources.speech.whisper_download import download_model
from retenu.system import model_hub
from retenu.system.errors import Failure
from support.office import document, need, refusal
from support.video import ok, serve, silence, spoken

MODEL = Path(__file__).parents[2] / ".parts" / "whisper"  # made by tests/parts/whisper.sh
READY = {"may_take_long": True, "speech_model": str(MODEL)}


def test_recording_without_whisper_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    failure = refusal(silence())
    assert failure.code == "missing-tool"
    assert "'faster-whisper>=" in failure.message


def test_model_name_cannot_lead_out_of_its_folder(tmp_path):
    with pytest.raises(Failure, match="bad-setting"):
        download_model("..", str(tmp_path))


@pytest.mark.real
class TestRealWhisper:
    def test_recording_asks_for_time_then_for_a_model(self):
        assert need(silence()) is Need.TIME
        assert need(silence(), may_take_long=True) is Need.SPEECH_MODEL

    def test_recording_that_is_too_long_or_broken_is_refused_at_once(self, monkeypatch):
        monkeypatch.setattr(transcribe, "MAX_HOURS", 1 / 3600)
        assert refusal(silence(2)).code == "too-large"
        assert refusal(silence()[:16] + bytes(range(256))).code == "corrupt"

    def test_speech_is_transcribed(self):
        found = document(spoken("Good morning. The weather is very good today."), "a.wav", **READY)
        assert "good morning" in found.text.lower()
        assert (found.kind, found.lang, found.marks[0].unit) == ("recording", "en", "second")

    def test_times_run_on_from_one_window_to_the_next(self, monkeypatch):
        monkeypatch.setattr("retenu.reader.sources.speech.sound.WINDOW", 20)
        clip = spoken("Good morning everyone.", 45, "Thank you very much.")
        found = document(clip, video=Video(url="", title="Bees", lang="en"), **READY)
        assert found.title == "Bees"
        assert found.text[found.marks[-1].offset :].lower().startswith("thank you")
        assert 45 <= found.marks[-1].value <= 48

    def test_tag_that_is_not_utf_8_costs_only_its_bad_bytes(self):
        clip, tags = spoken("Good morning."), b"LIST\x12\0\0\0INFOINAM\6\0\0\0Bees\xe9\0"
        assert document(clip[:36] + tags + clip[36:], **READY).title == "Bees"

    def test_silence_is_empty(self):
        assert refusal(silence(5), **READY).code == "empty"

    def test_folder_with_no_model_is_a_bad_setting(self, tmp_path):
        failure = refusal(silence(), may_take_long=True, speech_model=str(tmp_path))
        assert failure.code == "bad-setting"


def hub(files):
    """The answers of a hub that holds the model named `tiny`."""
    repository, commit = "Systran/faster-whisper-tiny", "a" * 40
    listing = [{"type": "file", "path": name, "size": len(name), "oid": commit} for name in files]
    about = {"id": repository, "sha": commit, "siblings": [{"rfilename": name} for name in files]}
    answers = {
        f"/api/models/{repository}/revision/main": ok("application/json", json.dumps(about)),
        f"/api/models/{repository}/tree/{commit}": ok("application/json", json.dumps(listing)),
    }
    for name in files:
        headers = {"X-Repo-Commit": commit, "ETag": hashlib.sha256(name.encode()).hexdigest()}
        answers[f"/{repository}/resolve/{commit}/{name}"] = (200, headers, name.encode())
    return answers


def download(url, folder):
    """In a process of its own, since the hub's client reads its address on import."""
    code = (
        "import sys, retenu.reader.sources.speech.whisper_download as m;"
        " print(m.download_model('tiny', sys.argv[1]))"
    )
    environment = {"HF_ENDPOINT": url, "HOME": str(folder), "PATH": os.environ["PATH"]}
    command = [sys.executable, "-c", code, folder]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.real
def test_model_is_downloaded_once(tmp_path):
    with serve(hub(["model.bin", "tokenizer.json"])) as site:
        assert download(site.url, tmp_path).stdout.strip() == str(tmp_path / "tiny")
        site.requested.clear()
        assert download(site.url, tmp_path).stdout.strip() == str(tmp_path / "tiny")
    assert site.requested == []
    assert (tmp_path / "tiny" / "model.bin").read_text() == "model.bin"


@pytest.mark.real
@pytest.mark.parametrize("answers", [{}, hub(["config.json"])])
def test_model_that_the_hub_lacks_is_a_bad_setting(tmp_path, answers):
    with serve(answers) as site:
        assert "bad-setting: WHISPER_MODEL" in download(site.url, tmp_path).stderr
    assert not (tmp_path / "tiny").exists()


def test_hubs_client_gets_certificates_that_it_can_read(monkeypatch, tmp_path):
    own = tmp_path / "openssl.pem"
    paths = ssl.get_default_verify_paths()._replace(cafile=str(own))
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: paths)
    monkeypatch.setattr(model_hub, "_SYSTEM_CERTIFICATES", str(tmp_path / "system.pem"))
    assert model_hub._readable_certificates() == certifi.where()
    own.touch()
    assert model_hub._readable_certificates() == str(own)
