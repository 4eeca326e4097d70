#!/usr/bin/env bash
# Prints the checkout's version, in a form that both semver and dpkg accept: 1.2.3 at the
# tag v1.2.3, and 1.2.3+4.gabcdef0 four commits later. Before the first tag it counts from 0.0.0.
set -euo pipefail
cd "$(dirname "$0")/.."

# Without .git, git would describe whichever repository this folder was unpacked in.
if [ ! -e .git ] || ! commit=$(git rev-parse --short HEAD 2>/dev/null); then
	echo 0.0.0+unknown
	exit
fi

tag=$(git describe --tags --abbrev=0 --match 'v[0-9]*.[0-9]*.[0-9]*' 2>/dev/null || true)
since=$(git rev-list --count "${tag:+$tag..}HEAD")
version=${tag:-v0.0.0}
if [ -n "$(git --no-optional-locks status --porcelain)" ]; then
	version+=+$since.g$commit.dirty
elif [ "$since" -gt 0 ]; then
	version+=+$since.g$commit
fi
echo "${version#v}"
