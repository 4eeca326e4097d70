# Run by `make dist`, which sets VERSION.
version: 2
project_name: tfsurgeon

snapshot:
  version_template: "{{ .Env.VERSION }}"

before:
  hooks:
    - scripts/dist-extras.sh {{ .Env.VERSION }}

builds:
  - main: ./cmd/tfsurgeon
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    tags: [grpcnotrace]
    ldflags: ["-s -w -X main.version={{ .Version }}"]

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - LICENSE
      - NOTICE
      - README.md
      - docs
      - { src: bin/extras/THIRD-PARTY-NOTICES.txt, strip_parent: true }
      - { src: bin/extras/completions/*, dst: completions, strip_parent: true }
      - { src: bin/extras/man/*, dst: man, strip_parent: true }

nfpms:
  - formats: [deb]
    maintainer: The tfsurgeon authors
    license: Apache-2.0
    section: admin
    priority: optional
    description: |-
      Inspect and safely change Terraform and OpenTofu state
      It adopts existing objects, edits and repairs state, and moves it between
      backends. Commands that plan need terraform or tofu on the PATH.
    contents:
      - { src: bin/extras/completions/tfsurgeon.bash, dst: /usr/share/bash-completion/completions/tfsurgeon }
      - { src: bin/extras/completions/_tfsurgeon, dst: /usr/share/zsh/vendor-completions/_tfsurgeon }
      - { src: bin/extras/completions/tfsurgeon.fish, dst: /usr/share/fish/vendor_completions.d/tfsurgeon.fish }
      - { src: bin/extras/completions/tfsurgeon.ps1, dst: /usr/share/tfsurgeon/tfsurgeon.ps1 }
      - { src: bin/extras/man-gz/*, dst: /usr/share/man/man1/ }
      - { src: bin/extras/copyright, dst: /usr/share/doc/tfsurgeon/copyright }
      - { src: bin/extras/THIRD-PARTY-NOTICES.txt, dst: /usr/share/doc/tfsurgeon/THIRD-PARTY-NOTICES.txt }

checksum:
  name_template: SHA256SUMS

changelog:
  disable: true

release:
  disable: true
