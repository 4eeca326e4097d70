#!/usr/bin/env bash
# Prints the licences and notices of all that the binary links, on any platform.
set -euo pipefail
export LC_ALL=C
cd "$(dirname "$0")/.."

die() {
	echo "notices: $*" >&2
	exit 1
}

# Each line is MODULE@VERSION, the module's folder and a package's folder, between tabs.
linked_packages() {
	local os arch format='{{with .Module}}{{if not .Main}}{{printf "%s@%s\t%s\t%s" .Path .Version .Dir $.Dir}}{{end}}{{end}}'
	for os in linux darwin windows; do
		for arch in amd64 arm64; do
			CGO_ENABLED=0 GOOS=$os GOARCH=$arch go list -deps -f "$format" ./cmd/tfsurgeon || return
		done
	done
}

# Code that a module copied from elsewhere keeps its licence in a folder below the root.
with_parents() {
	local module root dir
	while IFS=$'\t' read -r module root dir; do
		while [[ $dir == "$root"* ]]; do
			printf '%s\t%s\t%s\n' "$module" "$root" "$dir"
			dir=${dir%/*}
		done
	done
}

# print_notices NAME ROOT DIR fails if DIR holds none.
print_notices() {
	local file status=1
	for file in "$3"/{LICEN[CS]E,COPYING,NOTICE,PATENTS}*; do
		[ -f "$file" ] || continue
		printf '\n\n======== %s: %s ========\n\n' "$1" "${file#"$2"/}"
		cat "$file" || die "cannot read $file"
		status=0
	done
	return $status
}

folders=$(linked_packages | sort -u | with_parents | sort -u)

cat <<'TEXT'
tfsurgeon is built with Go and the modules below, all unmodified. Each keeps its own
licence. The source of each, those under the Mozilla Public License 2.0 included, is
in the repository that its name gives, and `go mod download MODULE@VERSION` fetches it.
TEXT

# Homebrew keeps Go's licence one folder up.
goroot=$(go env GOROOT)
print_notices "$(go env GOVERSION)" "$goroot" "$goroot" ||
	print_notices "$(go env GOVERSION)" "${goroot%/*}" "${goroot%/*}" ||
	die "$goroot lacks Go's licence; build with an official Go release"

while IFS=$'\t' read -r module root dir; do
	print_notices "$module" "$root" "$dir" || [ "$dir" != "$root" ] || die "$module has no licence file"
done <<<"$folders"
