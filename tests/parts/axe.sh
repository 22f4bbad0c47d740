#!/bin/sh
# Puts axe-core, which checks a page's accessibility, in .parts/axe. Run from the repository's root.
set -eu
version=4.14.1
part=.parts/axe
[ "$(cat $part/version 2>/dev/null)" = $version ] && exit 0

mkdir -p $part
cd $part
echo '{"private": true}' >package.json
npm install --ignore-scripts --no-audit --no-fund --loglevel=error --save-exact axe-core@$version
echo $version >version
