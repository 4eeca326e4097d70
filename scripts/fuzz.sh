#!/usr/bin/env bash
# Usage: fuzz.sh DURATION
# Runs every fuzz target in turn, each for DURATION (such as 30s or 10m).
set -euo pipefail

duration=${1:?usage: fuzz.sh DURATION}
cd "$(dirname "$0")/.."

status=0
for dir in $(go list -f '{{.Dir}}' ./... | sed "s|^$PWD|.|"); do
	for target in $(find "$dir" -maxdepth 1 -name '*_test.go' -exec sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*/\1/p' {} +); do
		echo "== $dir $target"
		go test "$dir" -run '^$' -fuzz "^$target\$" -fuzztime "$duration" -fuzzminimizetime 2s || status=1
	done
done
exit "$status"
