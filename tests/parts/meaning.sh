#!/bin/sh
# Put the converted embedding model in .parts/meaning. Run from the repository's root.
set -eu

target=.parts/meaning
[ -f "$target/retenu-model.json" ] && exit 0

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
RETENU_HOME="$home" RETENU_EMBEDDING_MODEL= "${PYTHON:-.venv/bin/python}" -m retenu search --rebuild
rm -rf "$target"
mkdir -p .parts
mv "$home"/state/owner/models/ibm-granite--*-multilingual "$target"
