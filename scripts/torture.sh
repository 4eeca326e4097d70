#!/usr/bin/env bash
# Runs the fault campaign in full. TORTURE_KILLS sets the number of kills on each backend.
set -euo pipefail

cd "$(dirname "$0")/.."
export TORTURE_FULL=1 TORTURE_KILLS=${TORTURE_KILLS:-500} TFSURGEON_REQUIRE_TOOLS=1
exec go test ./e2e/torture -count=1 -v -parallel 6 -timeout 2h "$@"
