#!/usr/bin/env bash
# Installs retenu outside the checkout, from a wheel and from a git URL, and does its main job.
set -euo pipefail

repository=$PWD
python=$repository/.venv/bin/python
work=$(mktemp -d)
service=
trap '[ -z "$service" ] || kill "$service"; wait; rm -rf "$work"' EXIT

main_job() {
    read -r RETENU_PORT RETENU_PAGE_PORT < <("$python" -c 'import socket
both = [socket.create_server(("127.0.0.1", 0)) for _ in "ab"]
print(*(each.getsockname()[1] for each in both))')
    export RETENU_HOME=$work/home-$1 RETENU_PORT RETENU_PAGE_PORT
    venv/bin/retenu up "$repository/examples/sourdough.md" > "$1.txt" 2>&1 &
    service=$!
    for _ in $(seq 900); do
        grep -q '^filed' "$1.txt" || ! kill -0 "$service" && break
        sleep 0.2
    done
    cat "$1.txt"
    grep -q '^## Key points' "$RETENU_HOME"/notes/Why*.md
    "$python" -c 'import sys, urllib.request as web
assert b"<form" in web.build_opener(web.ProxyHandler({})).open(sys.argv[1]).read()' \
        "http://127.0.0.1:$RETENU_PAGE_PORT/"
    venv/bin/retenu doctor
    kill "$service"
    wait "$service"
    service=
}

"$python" -m build --outdir "$work/dist" . > /dev/null
cd "$work"
"$python" -m venv venv
pip=(venv/bin/python -m pip --quiet --disable-pip-version-check)

"${pip[@]}" install --constraint "$repository/requirements.txt" dist/*.whl
main_job wheel

"${pip[@]}" uninstall --yes retenu
"${pip[@]}" install "git+file://$repository"
main_job git
