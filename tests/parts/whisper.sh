#!/bin/sh
# Put a CTranslate2 copy of openai/whisper-tiny in .parts/whisper. Run from the repository's root.
set -eu

target=.parts/whisper
[ -f "$target/model.bin" ] && exit 0

python=${PYTHON:-.venv/bin/python}
command -v "$python" >/dev/null || python=python3
rm -rf "$target" "$target.partial"
mkdir -p "$target.partial"
# -P: the helpers beside the script must not hide libraries of the same name.
"$python" -P tests/support/convert_whisper.py openai/whisper-tiny "$target.partial"
mv "$target.partial" "$target"
