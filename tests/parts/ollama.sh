#!/usr/bin/env bash
# Puts a CPU build of Ollama, and a model small enough for two cores, under .parts/ollama.
# Run from the repository's root. Needs micromamba. What is already there is kept.
set -euo pipefail

part="$PWD/.parts/ollama"
python="${PYTHON:-.venv/bin/python}"
mkdir -p "$part"

if [ ! -x "$part/env/bin/ollama" ]; then
    micromamba create --quiet --yes --prefix "$part/env" --channel conda-forge 'ollama=*=cpu*'
fi
[ -e "$part/imported" ] && exit 0

"$python" - "$part/weights" <<'PYTHON'
import sys
from huggingface_hub import snapshot_download

wanted = ["config.json", "model.safetensors", "tokenizer*.json", "special_tokens_map.json"]
model = "HuggingFaceTB/SmolLM2-135M-Instruct"
snapshot_download(model, local_dir=sys.argv[1], allow_patterns=wanted)
PYTHON

# With top_k 1 the same prompt gives the same reply, whatever the temperature.
# On a busy machine, two threads spend their time waiting for each other.
cat > "$part/Modelfile" <<'MODELFILE'
FROM ./weights
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER top_k 1
PARAMETER num_thread 1
PARAMETER repeat_penalty 1.2
MODELFILE

PYTHONPATH=tests "$python" -m support.ollama create smol --quantize q8_0 --file "$part/Modelfile"
rm -r "$part/weights"
touch "$part/imported"
