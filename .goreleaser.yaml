version: 2
project_name: seatrial

builds:
  - main: ./harness/cmd/seatrial
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-buildvcs=auto, -trimpath]
    ldflags: [-s -w]
    hooks:
      post: scripts/archive-extras.sh {{ .Arch }} {{ .Version }} dist/extras_{{ .Os }}_{{ .Arch }}

archives:
  - name_template: seatrial_{{ .Os }}_{{ .Arch }}
    files:
      - {src: "dist/extras_{{ .Os }}_{{ .Arch }}/*", strip_parent: true}

checksum:
  name_template: checksums.txt

sboms:
  - artifacts: archive

# The checksums cover every archive and SBOM, so one signature covers them all.
signs:
  - artifacts: checksum
    cmd: cosign
    signature: ${artifact}.sigstore.json
    args: [sign-blob, --yes, "--bundle=${signature}", "${artifact}"]

# With an attestation each image is an index, and docker manifest create refuses those.
dockers:
  - goarch: amd64
    dockerfile: scripts/Dockerfile
    image_templates: ["ghcr.io/seatrial/seatrial:{{ .Version }}-amd64"]
    build_flag_templates: [--platform=linux/amd64, --provenance=false, --sbom=false]
  - goarch: arm64
    dockerfile: scripts/Dockerfile
    image_templates: ["ghcr.io/seatrial/seatrial:{{ .Version }}-arm64"]
    build_flag_templates: [--platform=linux/arm64, --provenance=false, --sbom=false]

docker_manifests:
  - name_template: ghcr.io/seatrial/seatrial:{{ .Version }}
    image_templates:
      - ghcr.io/seatrial/seatrial:{{ .Version }}-amd64
      - ghcr.io/seatrial/seatrial:{{ .Version }}-arm64

# The default arguments want a file cosign.key.
docker_signs:
  - artifacts: manifests
    args: [sign, --yes, "${artifact}@${digest}"]

# GoReleaser prefers casks, but macOS refuses to start a cask's program unless Apple has notarized it.
brews:
  - description: Test a chart's lifecycle under Helm 3, Helm 4, Flux and Argo CD
    homepage: https://github.com/seatrial/seatrial
    directory: Formula
    repository: {owner: seatrial, name: homebrew-tap, token: "{{ .Env.HOMEBREW_TAP_TOKEN }}"}
    skip_upload: '{{ if isEnvSet "HOMEBREW_TAP_TOKEN" }}auto{{ else }}true{{ end }}'
    install: |
      libexec.install "seatrial", "seatrial-actor"
      bin.install_symlink libexec/"seatrial"
      generate_completions_from_executable(bin/"seatrial", "completion")
    test: system bin/"seatrial", "version"

changelog:
  use: github-native
