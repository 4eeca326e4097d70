#!/usr/bin/env bash
# Usage: dist-extras.sh VERSION
# Writes into bin/extras what packages hold beside the binary. `make dist` runs it.
set -euo pipefail
version=${1:?usage: dist-extras.sh VERSION}
cd "$(dirname "$0")/.."

out=bin/extras
rm -rf $out
mkdir -p $out/completions

bin/tfsurgeon completion bash >$out/completions/tfsurgeon.bash
bin/tfsurgeon completion zsh >$out/completions/_tfsurgeon
bin/tfsurgeon completion fish >$out/completions/tfsurgeon.fish
bin/tfsurgeon completion powershell >$out/completions/tfsurgeon.ps1

CGO_ENABLED=0 go run -trimpath ./internal/dev/manual -man $out/man -version "$version"
cp -R $out/man $out/man-gz
gzip -9n $out/man-gz/*

scripts/notices.sh >$out/THIRD-PARTY-NOTICES.txt
cat NOTICE LICENSE >$out/copyright

# Packages keep these modes, whatever the builder's umask.
find $out -type f -exec chmod 644 {} +
