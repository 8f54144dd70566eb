#!/bin/sh
# Installs what package.json lists: the page's linters, and the programs that check the exports.
set -eu

cmp -s package-lock.json node_modules/.installed && exit 0
echo "Installing with npm, in node_modules"
npm ci --silent --ignore-scripts --no-audit --no-fund
cp package-lock.json node_modules/.installed
