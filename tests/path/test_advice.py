"""Each command that retenu prints is run as typed, by a shell with no activated environment."""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import pytest

from retenu.service.connection import Connection
from support.web import essay

BIN = Path(sys.executable).parent
CLONE = Path(__file__).parents[2]
PLAIN_PATH = "/usr/bin:/bin"


@pytest.fixture
def shell(tmp_path):
    def shell(line, cwd=tmp_path, **variables):
        env = {"PATH": PLAIN_PATH, "HOME": str(tmp_path), "DO_NOT_TRACK": "1", **variables}
        done = subprocess.run(["sh", "-c", line], env=env, cwd=cwd, capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stderr
        return done.stdout + done.stderr

    return shell


def advised(text, subcommand):
    return next(each for each in re.findall("`([^`]+)`", text) if f"retenu {subcommand}" in each)


def test_advice_reaches_the_same_program_and_home_from_another_folder(shell, tmp_path):
    (tmp_path / "empty.txt").write_text(" \n")
    ours = f'RETENU_HOME="Ada\'s home" {BIN}/retenu'
    added = shell(f"{ours} add empty.txt")
    id = re.search(r"\((\w{12})\)", added)[1]
    ran = shell(advised(added, "run"), cwd="/")
    status = shell(advised(ran, "status"), cwd="/")
    assert "will retry empty.txt" in shell(advised(status, "retry").replace(" ID", f" {id}"), "/")
    assert not (tmp_path / "retenu").exists()


@pytest.mark.parametrize("is_ours", [True, False])
def test_the_bare_name_is_advised_only_if_the_path_leads_to_this_retenu(shell, tmp_path, is_ours):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/retenu").symlink_to(BIN / "retenu" if is_ours else "/bin/true")
    said = shell(f"{BIN}/retenu status", PATH=f"{tmp_path}/bin:{PLAIN_PATH}")
    assert advised(said, "up") == ("retenu up" if is_ours else f"{BIN}/retenu up")


def test_advice_with_sudo_relies_on_neither_the_path_nor_the_environment(retenu, owner):
    owner.home.state("filer-server").mkdir(parents=True)
    words = shlex.split(advised(retenu("run", code=1).err, "install"))
    assert words == ["sudo", f"RETENU_HOME={owner.home.root}", f"{BIN}/retenu", "install", "--undo"]


def test_a_source_that_quotes_a_command_is_left_as_it_is(retenu, tmp_path):
    quoted = "Start `retenu up` first"
    source = tmp_path / f"{quoted}.md"
    source.write_text(f"# {quoted}\n\n{quoted}, says the beekeeper.\n\n{essay('bees')}")
    for words in (("add", source), ("status",), ("run",), ("log",)):
        out = retenu(*words).out
        assert quoted in out
        assert "/retenu up` first" not in out
    for words in (("digest",), ("search", "beekeeper"), ("preview", source)):
        out = retenu(*words).out
        assert "retenu up" in out
        assert str(BIN) not in out


def test_the_readme_and_env_put_both_commands_on_the_path(shell, owner, tmp_path):
    Connection.of(owner.home).prepare(4200)
    (tmp_path / ".venv").symlink_to(BIN.parent)
    home = {"RETENU_HOME": str(owner.home.root)}
    activate = re.search(r"^\. \S+", (CLONE / "README.md").read_text(), re.MULTILINE)[0]
    usage = shell(".venv/bin/retenu env --help", **home).partition("Use it as: ")[2]
    for line in (f'{activate}; eval "$(retenu env)"', usage):
        said = shell(
            f"{line}\ncommand -v retenu; command -v prefect; echo $PREFECT_API_URL", **home
        )
        assert said.split() == [f"{BIN}/retenu", f"{BIN}/prefect", "http://127.0.0.1:4200/api"]


@pytest.mark.parametrize(("extra", "package"), [("speech", "faster-whisper"), ("video", "yt-dlp")])
def test_the_advice_for_an_extra_names_its_packages_and_never_retenu(extra, package):
    from retenu.system.extras import install_command

    asked = install_command(extra).partition(" install ")[2]
    assert package in asked
    assert not re.search(r"(^| )'?retenu", asked)


def test_the_advice_to_upgrade_yt_dlp_names_the_python_that_runs_it():
    from retenu.reader.video.failures import Log, explain

    assert sys.executable in explain(ValueError("the site has changed"), Log()).message


@pytest.mark.real
def test_the_advice_for_an_extra_works_in_an_environment_with_no_pip(shell, tmp_path):
    """The index is a folder of empty wheels, in which there is none named retenu."""
    names = ("av", "faster_whisper", "numpy")
    for name in names:
        with zipfile.ZipFile(tmp_path / f"{name}-99-py3-none-any.whl", "w") as wheel:
            info = f"{name}-99.dist-info"
            wheel.writestr(f"{name}.py", "")
            wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 99")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
            wheel.writestr(f"{info}/RECORD", "")
    prefix = tmp_path / "a venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    site = Path(sysconfig.get_path("purelib", vars={"base": prefix}))
    (site / "retenu").symlink_to(CLONE / "src/retenu")
    (site / "retenu-0.dist-info").mkdir()
    (site / "retenu-0.dist-info/INSTALLER").write_text("uv")  # as by pipx, with its own uv
    (site / "retenu-0.dist-info/METADATA").write_text(distribution("retenu").read_text("METADATA"))
    python = shlex.quote(str(prefix / "bin/python"))
    code = "from retenu.system.extras import install_command as c; print(c('speech'))"
    command = shell(f'{python} -c "{code}"')
    said = shell(
        command, PIP_NO_INDEX="1", PIP_FIND_LINKS=str(tmp_path), PIP_CONFIG_FILE=os.devnull
    )
    assert all((site / f"{name}.py").exists() for name in names), said


def test_the_help_advises_this_program_on_one_line(shell):
    assert advised(shell(f"{BIN}/retenu --help", COLUMNS="40"), "up") == f"{BIN}/retenu up"


def test_the_advice_in_a_duplicates_remark_names_this_program_and_home(retenu, owner):
    owner.add(essay("bees"))
    owner.run()
    (note,) = owner.notes()
    note.unlink()
    owner.add(essay("bees"))
    for command in ("run", "log"):
        words = shlex.split(advised(retenu(command).out, "add"))
        assert words == [f"RETENU_HOME={owner.home.root}", *words[1:-2], "add", "--again"]


def test_say_and_warn_change_no_word(capsys, monkeypatch, tmp_path):
    from retenu.cli._output import say, warn

    monkeypatch.setenv("RETENU_HOME", str(tmp_path))
    say("Start `retenu up` first")
    warn("Start `retenu up` first")
    assert tuple(capsys.readouterr()) == ("Start `retenu up` first\n",) * 2
