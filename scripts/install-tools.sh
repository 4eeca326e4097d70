#!/usr/bin/env bash
# Usage: install-tools.sh [GROUP...]
# Installs the tools pinned in tools.txt into .tools/. With no group, installs all of them.
set -euo pipefail

scripts=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$scripts/../.tools"
tools=$(cd "$scripts/../.tools" && pwd -P)

die() {
	echo "install-tools: $*" >&2
	exit 1
}

case $(uname -s) in
Linux) os=linux ;;
Darwin) os=darwin ;;
*) die "the pinned tools exist for Linux and macOS only" ;;
esac
case $(uname -m) in
x86_64) arch=amd64 ;;
aarch64 | arm64) arch=arm64 ;;
*) die "the pinned tools exist for amd64 and arm64 only" ;;
esac

# shellcheck source=official-sources.sh
. "$scripts/official-sources.sh"

table() { grep -vE '^(#|$)' "$scripts/tools.txt"; }

conda_client() {
	if [ "${TFSURGEON_TOOL_SOURCE:-}" != official ]; then
		command -v micromamba || command -v mamba || command -v conda || true
	fi
}

# The stamp is written last, so an interrupted install is redone. It holds the
# prefix because Python environments stop working when they are moved.
install_package() {
	local package=$1 version=$2 official=$3 prefix=$4 conda
	[ "$(cat "$prefix/.installed" 2>/dev/null)" = "$prefix" ] && return
	echo "Installing $package $version" >&2
	rm -rf "$prefix"
	conda=$(conda_client)
	if [ -n "$conda" ] && [[ $official != !* ]]; then
		"$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$package==$version" >&2 ||
			die "conda-forge did not supply $package $version; run again, or set TFSURGEON_TOOL_SOURCE=official"
	else
		mkdir -p "$prefix/bin"
		"fetch_${official#!}" "$package" "$version" "$prefix"
	fi
	echo "$prefix" >"$prefix/.installed"
}

expose_program() {
	local link=$tools/bin/$1 program=$2
	[ -x "$program" ] || die "$program is missing; delete its package folder and run again"
	if [ "$1" = python ]; then
		# Called through a symlink, a virtual environment's Python loses its packages.
		printf '#!/usr/bin/env bash\nexec %q "$@"\n' "$program" >"$link.$$"
		chmod +x "$link.$$"
		mv -f "$link.$$" "$link"
	elif [ ! "$link" -ef "$program" ]; then
		ln -sfn "$program" "$link"
	fi
}

# Hard links look like ordinary files to Terraform and take no more disk.
expose_provider() {
	local package=$1 version=$2 prefix=$3 dir=$4 program
	program=$(find "$prefix" -type f -name "$package*" ! -name '*.json' -print -quit)
	[ -n "$program" ] || die "$prefix holds no provider; delete it and run again"
	local link=$dir/${package}_v$version
	[ "$link" -ef "$program" ] && return
	mkdir -p "$dir"
	ln -f "$program" "$link"
}

expose() {
	local package=$1 version=$2 prefix=$3 item=$4 registry namespace=hashicorp
	case $item in
	mirror | mirror=*)
		[ "$item" = mirror ] || namespace=${item#*=}
		for registry in registry.terraform.io registry.opentofu.org; do
			expose_provider "$package" "$version" "$prefix" \
				"$tools/providers/$registry/$namespace/${package#terraform-provider-}/$version/${os}_$arch"
		done
		;;
	plugins=*) expose_provider "$package" "$version" "$prefix" "$tools/legacy-providers/${item#*=}" ;;
	*) expose_program "${item%=*}" "$prefix/bin/${item#*=}" ;;
	esac
}

# in_groups LIST [GROUP...] succeeds if LIST names one of the groups, or none is given.
in_groups() {
	local list=$1 group
	shift
	for group; do
		[[ ,$list, == *,$group,* ]] && return
	done
	[ $# -eq 0 ]
}

known=$(table | awk '{print $1}' | tr , '\n' | sort -u | paste -sd, -)
for group; do
	in_groups "$known" "$group" || die "no group \"$group\"; the groups are $known"
done

mkdir -p "$tools/bin" "$tools/packages"
if command -v flock >/dev/null; then
	exec 9>"$tools/.lock"
	flock 9
fi

while read -r -u 3 groups package version official items; do
	in_groups "$groups" "$@" || continue
	prefix=$tools/packages/$package-$version
	install_package "$package" "$version" "$official" "$prefix"
	for item in ${items//,/ }; do
		expose "$package" "$version" "$prefix" "$item"
	done
done 3< <(table)
