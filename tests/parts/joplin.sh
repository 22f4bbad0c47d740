#!/bin/sh
# Installs Joplin's terminal application, which serves the same Data API as the desktop one.
# Needs Node.js with its headers, npm, make and a C++ compiler. Run from the repository's root.
set -eu
version=3.5.1
part=.parts/joplin
[ "$(cat $part/version 2>/dev/null)" = $version ] && exit 0

mkdir -p $part
cd $part
echo '{"private": true}' >package.json
# No install scripts: they download binaries. SQLite, the one that Joplin needs, is built here.
npm install --ignore-scripts --no-audit --no-fund --loglevel=error --save-exact joplin@$version
node_home=$(node -p 'path.dirname(path.dirname(process.execPath))')
# Unoptimised, it compiles several times sooner.
(cd node_modules/sqlite3 && CFLAGS=-O0 CXXFLAGS=-O0 \
    npx --no-install node-pre-gyp install --build-from-source --nodedir="$node_home" --loglevel=error)
node -e 'require("sqlite3")'
echo $version >version
