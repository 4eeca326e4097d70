#!/usr/bin/env bash
# Installs tfsurgeon in each documented way, and has each binary adopt a resource.
# Run it with `make dist-check`, after `make dist`.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP

# shellcheck source=sandbox.sh
. "$root/scripts/sandbox.sh"

die() {
	echo "dist-check: $*" >&2
	exit 1
}

has_files() {
	local dir=$1 file
	shift
	for file; do
		[ -s "$dir/$file" ] || die "${dir#"$work"/} lacks $file"
	done
}

# adopts BINARY VERSION_PATTERN
adopts() (
	said=$("$1" --version)
	echo "$said"
	# shellcheck disable=SC2053
	[[ $said == "tfsurgeon "$2" ($os/$arch)" ]] || die "the version should be $2"
	isolate
	cd "$(mktemp -d "$work/project.XXXXXX")"
	printf 'terraform {\n  required_providers {\n    random = { source = "hashicorp/random" }\n  }\n}\n' >main.tf
	terraform init >/dev/null
	"$1" adopt random_integer.port 8080,1024,65535 --yes
	[ "$(terraform state list)" = random_integer.port ] || die "Terraform does not list the adopted object"
	terraform plan -detailed-exitcode >plan.log || die "Terraform plans a change: $(cat plan.log)"
	echo "Terraform plans no change."
)

check_archive() {
	local name=tfsurgeon_${version}_$1_$2 program=tfsurgeon module
	if [ "$1" = windows ]; then
		program+=.exe
		unzip -q "$root/dist/$name.zip" -d "$work"
	else
		tar -xzf "$root/dist/$name.tar.gz" -C "$work"
	fi
	has_files "$work/$name" $program LICENSE NOTICE THIRD-PARTY-NOTICES.txt docs/commands.md man/tfsurgeon{,-adopt}.1 \
		completions/{_tfsurgeon,tfsurgeon.{bash,fish,ps1}}
	# One dependency that finds methods by reflection can add a third.
	[ "$(wc -c <"$work/$name/$program")" -lt 65000000 ] || die "$name is larger than 65 MB"
	go version -m "$work/$name/$program" >"$work/build-info"
	[ "$(grep -cE "(CGO_ENABLED=0|GOOS=$1|GOARCH=$2)\$" "$work/build-info")" = 3 ] || die "$name is not a static build for $1/$2"
	while read -r module; do
		grep -qF "== $module: " "$work/$name/THIRD-PARTY-NOTICES.txt" || die "$name lacks the licence of $module"
	done < <(awk '$1 == "dep" {print $2 "@" $3}' "$work/build-info")
	echo "$name is complete."
}

os=$(go env GOHOSTOS)
arch=$(go env GOHOSTARCH)
[ -f "$root/dist/SHA256SUMS" ] || die "there are no packages; run make dist"
version=$(sed -n 's/.* tfsurgeon_\(.*\)_linux_amd64\.tar\.gz$/\1/p' "$root/dist/SHA256SUMS")

step "Checksums"
(
	cd "$root/dist"
	if command -v sha256sum >/dev/null; then sha256sum -c SHA256SUMS; else shasum -a 256 -c SHA256SUMS; fi
)

step "Contents of the archives"
for target in {linux,darwin,windows}/{amd64,arm64}; do
	check_archive "${target%/*}" "${target#*/}"
done

step "From the archive"
adopts "$work/tfsurgeon_${version}_${os}_$arch/tfsurgeon" "$version"

step "From the .deb"
if [ "$os" = linux ] && command -v dpkg-deb >/dev/null; then
	dpkg-deb -x "$root/dist/tfsurgeon_${version}_linux_$arch.deb" "$work/deb"
	has_files "$work/deb/usr/share" doc/tfsurgeon/{copyright,THIRD-PARTY-NOTICES.txt} man/man1/tfsurgeon{,-adopt}.1.gz \
		bash-completion/completions/tfsurgeon zsh/vendor-completions/_tfsurgeon fish/vendor_completions.d/tfsurgeon.fish
	adopts "$work/deb/usr/bin/tfsurgeon" "$version"
else
	echo "NOT CHECKED: this needs Linux and dpkg-deb."
fi

step "From a clone, by make build"
git clone --quiet "file://$root" "$work/clone"
cd "$work/clone"
env -u VERSION -u MAKEFLAGS make --silent build
adopts "$work/clone/bin/tfsurgeon" "$(scripts/version.sh)"

step "From a clone, by go install"
# Go stamps the commit unless GOFLAGS says otherwise. The rest only reuses the build cache.
CGO_ENABLED=0 GOBIN=$work/gobin go install -buildvcs=true -trimpath ./cmd/tfsurgeon
tag=$(git describe --tags --exact-match --match 'v[0-9]*' 2>/dev/null || echo "v*-$(git rev-parse --short=12 HEAD)")
adopts "$work/gobin/tfsurgeon" "${tag#v}"
