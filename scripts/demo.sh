#!/usr/bin/env bash
# Discovers and adopts unmanaged objects in a local AWS emulator. Run it with `make demo`.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
moto_pid=

cleanup() {
	if [ -n "$moto_pid" ]; then
		kill "$moto_pid" 2>/dev/null || true
		wait "$moto_pid" 2>/dev/null || true
	fi
	rm -rf "$work"
}
trap cleanup EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP

# shellcheck source=sandbox.sh
. "$root/scripts/sandbox.sh"

start_moto() {
	local url=
	: >"$work/moto.log"
	moto_server -H 127.0.0.1 -p 0 >>"$work/moto.log" 2>&1 &
	moto_pid=$!
	SECONDS=0
	until [ -n "$url" ]; do
		if ! kill -0 "$moto_pid" 2>/dev/null || [ $SECONDS -gt 120 ]; then
			echo "moto did not start:" >&2
			cat "$work/moto.log" >&2
			exit 1
		fi
		sleep 0.2
		url=$(sed -n 's/.*Running on \(http:[/0-9.:]*\).*/\1/p' "$work/moto.log")
	done
	# As the proxy too, moto receives any request meant for another host.
	export AWS_ENDPOINT_URL=$url HTTP_PROXY=$url HTTPS_PROXY=$url NO_PROXY=127.0.0.1,localhost
	echo "listening on $url"
}

isolate
PATH=$root/bin:$PATH
cp -R "$root/fixtures/demo/account" "$work/project"
cd "$work/project"

step "Start moto, a local AWS emulator"
start_moto

step "Create objects outside Terraform"
python -I by_hand.py

step "Discover what no state manages"
terraform init >/dev/null
echo '$ tfsurgeon discover --type ... >inventory.csv'
tfsurgeon discover --type aws_vpc,aws_subnet,aws_security_group,aws_route_table \
	--type aws_cloudwatch_log_group,aws_iam_role,aws_iam_policy,aws_kms_alias >inventory.csv
show cat inventory.csv

step "Adopt it all, with generated configuration"
show tfsurgeon adopt --from inventory.csv --yes

step "Adopt the attachment, which Terraform cannot import, by skeleton"
mv attachment.tf.txt attachment.tf
show tfsurgeon adopt aws_iam_policy_attachment.read_logs read-logs --yes

step "Terraform's own verdict"
show terraform plan -detailed-exitcode
