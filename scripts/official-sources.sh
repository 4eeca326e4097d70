# shellcheck shell=bash disable=SC2154
# Sourced by install-tools.sh, which sets $os and $arch.
# Each fetch_* takes PACKAGE VERSION PREFIX and fills PREFIX/bin from the tool's own makers.

# download_verified BASE_URL FILE SUMS_FILE DIR
download_verified() {
	local base=$1 file=$2 sums=$3 dir=$4 name want got
	for name in "$sums" "$file"; do
		curl --fail --silent --show-error --location --retry 3 --output "$dir/$name" "$base/$name" ||
			die "could not download $base/$name"
	done
	want=$(awk -v file="$file" '$2 == file {print $1}' "$dir/$sums")
	got=$(sha256 "$dir/$file")
	[ "$got" = "$want" ] || die "$file has SHA-256 $got, but $sums lists ${want:-nothing} for it; it was not installed"
}

sha256() {
	if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -d' ' -f1
}

# unzip_release BASE_URL NAME_VERSION PLATFORM PREFIX
unzip_release() {
	local zip=$2_$3.zip
	download_verified "$1" "$zip" "$2_SHA256SUMS" "$4"
	unzip -q "$4/$zip" -d "$4/bin"
	rm "$4/$zip"
}

fetch_hashicorp() {
	local platform=${os}_$arch
	# Releases for Terraform 0.x predate Apple silicon, and run under Rosetta.
	if [ "$platform" = darwin_arm64 ] && ! curl --fail --silent --head --output /dev/null \
		"https://releases.hashicorp.com/$1/$2/$1_$2_$platform.zip"; then
		platform=darwin_amd64
	fi
	unzip_release "https://releases.hashicorp.com/$1/$2" "$1_$2" "$platform" "$3"
}

fetch_opentofu() {
	unzip_release "https://github.com/opentofu/opentofu/releases/download/v$2" "tofu_$2" "${os}_$arch" "$3"
}

fetch_terragrunt() {
	local file=terragrunt_${os}_$arch
	download_verified "https://github.com/gruntwork-io/terragrunt/releases/download/v$2" "$file" SHA256SUMS "$3"
	install -m 755 "$3/$file" "$3/bin/terragrunt"
}

fetch_cyrilgdn() {
	unzip_release "https://github.com/cyrilgdn/$1/releases/download/v$2" "$1_$2" "${os}_$arch" "$3"
}

# PostgreSQL's makers publish only source, which needs a C compiler, make, bison, flex and perl.
fetch_postgresql() {
	local archive=$1-$2.tar.gz
	download_verified "https://ftp.postgresql.org/pub/source/v$2" "$archive" "$archive.sha256" "$3"
	tar -xzf "$3/$archive" -C "$3"
	(
		cd "$3/$1-$2"
		unset MAKELEVEL MAKEFLAGS # its makefiles generate headers only at the top level
		./configure --quiet --prefix="$3" --without-icu --without-readline --without-zlib
		make --silent install-world-bin
	) >&2
	rm -r "${3:?}/$archive" "${3:?}/$1-$2"
}

fetch_jq() {
	local file=jq-${os/darwin/macos}-$arch
	download_verified "https://github.com/jqlang/jq/releases/download/jq-$2" "$file" sha256sum.txt "$3"
	install -m 755 "$3/$file" "$3/bin/jq"
}

fetch_nodejs() {
	local archive=node-v$2-$os-${arch/amd64/x64}.tar.gz
	download_verified "https://nodejs.org/dist/v$2" "$archive" SHASUMS256.txt "$3"
	tar -xzf "$3/$archive" -C "$3" --strip-components=1
}

fetch_etcd() {
	local archive=etcd-v$2-$os-$arch.tar.gz
	download_verified "https://github.com/etcd-io/etcd/releases/download/v$2" "$archive" SHA256SUMS "$3"
	tar -xzf "$3/$archive" -C "$3/bin" --strip-components=1
}

fetch_goreleaser() {
	local archive
	archive=goreleaser_$(uname -s)_${arch/amd64/x86_64}.tar.gz
	download_verified "https://github.com/goreleaser/goreleaser/releases/download/v$2" "$archive" checksums.txt "$3"
	tar -xzf "$3/$archive" -C "$3/bin" goreleaser
}

# Its makers publish the server for Linux only, with a bare sum beside it.
fetch_kubernetes() {
	local url=https://dl.k8s.io/v$2/bin/$os/$arch/kube-apiserver program=$3/bin/kube-apiserver
	curl --fail --silent --show-error --location --retry 3 --output "$program" "$url" || die "could not download $url"
	[ "$(sha256 "$program")" = "$(curl --fail --silent --location "$url.sha256")" ] || die "$url does not match its SHA-256; it was not installed"
	chmod +x "$program"
}

# Go checks modules against its checksum database, and pip and npm check their index's hashes.

# go_install PACKAGE@VERSION PREFIX [FLAG...]
go_install() {
	(cd "$scripts/.." && GOTOOLCHAIN=$(go env GOVERSION) CGO_ENABLED=0 GOBIN=$2/bin go install "${@:3}" "$1")
}

fetch_golangci() { go_install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$2" "$3"; }

# Unoptimised, it compiles in half the time. The standard library is the Makefile's, and so compiled only once.
fetch_fsouza() {
	go_install "github.com/fsouza/$1@v$2" "$3" -gcflags='all=-N -l -dwarf=false' -gcflags=std=-dwarf=false -ldflags=-s
}

fetch_npm() {
	PATH=$tools/bin:$PATH npm install --global --prefix "$3" --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error "$1@$2" >&2
}

fetch_moto() {
	python3 -m venv "$3"
	"$3/bin/python" -m pip install --quiet "moto[server]==$2"
}
