package images

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/gomega"
)

// contents returns the files that a container of the image would see, and its entrypoint.
func contents(g *WithT, image Image) (files map[string][]byte, entrypoint []string) {
	archived, err := tarball.ImageFromPath(image.Archive, nil)
	g.Expect(err).NotTo(HaveOccurred())
	config, err := archived.ConfigFile()
	g.Expect(err).NotTo(HaveOccurred())
	files = map[string][]byte{}
	for entries := tar.NewReader(mutate.Extract(archived)); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, config.Config.Entrypoint
		}
		g.Expect(err).NotTo(HaveOccurred())
		files[header.Name], err = io.ReadAll(entries)
		g.Expect(err).NotTo(HaveOccurred())
	}
}

// writeELF writes the header of a program for the node, after change has had its way with it.
func writeELF(t *testing.T, change func(*elf.Header64, *elf.Prog64)) (path string, content []byte) {
	header := elf.Header64{Version: 1, Machine: uint16(elf.EM_X86_64), Phoff: 64, Phentsize: 56, Phnum: 1}
	if runtime.GOARCH == "arm64" {
		header.Machine = uint16(elf.EM_AARCH64)
	}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	var segment elf.Prog64
	change(&header, &segment)
	var file bytes.Buffer
	path = filepath.Join(t.TempDir(), "program")
	NewWithT(t).Expect(errors.Join(
		binary.Write(&file, binary.LittleEndian, header),
		binary.Write(&file, binary.LittleEndian, segment),
		os.WriteFile(path, file.Bytes(), 0o600),
	)).To(Succeed())
	return path, file.Bytes()
}

func TestActorIsAStaticProgramForTheNode(t *testing.T) {
	g := NewWithT(t)
	image, err := newStore(t, Options{Offline: true}).Actor(t.Context())
	g.Expect(image, err).To(HaveField("Ref", ActorRef))
	files, entrypoint := contents(g, image)
	g.Expect(entrypoint).To(Equal([]string{"/actor"}))

	program := filepath.Join(t.TempDir(), "actor")
	g.Expect(os.WriteFile(program, files["actor"], 0o600)).To(Succeed())
	g.Expect(inspectBinary(program)).Error().NotTo(HaveOccurred())
}

func TestEachBuildOfAControllerGetsItsOwnName(t *testing.T) {
	g, store := NewWithT(t), newStore(t, Options{Offline: true})
	refs := map[string]bool{}
	for build := range uint64(2) {
		program, content := writeELF(t, func(h *elf.Header64, _ *elf.Prog64) { h.Entry = build })
		image, err := store.HelmController(t.Context(), "", program)
		g.Expect(err).NotTo(HaveOccurred())
		files, entrypoint := contents(g, image)
		g.Expect(files).To(HaveKeyWithValue(entrypoint[0][1:], content))
		refs[image.Ref] = true
	}
	g.Expect(refs).To(HaveLen(2))
}

func TestArgoCDBinaryIsLaidOverUpstreamsImage(t *testing.T) {
	g, upstream := NewWithT(t), startRegistry(t, (*httptest.Server).Start)
	upstream.publish(g, "quay.io/argoproj/argocd:"+DefaultArgoCD)
	program, content := writeELF(t, func(*elf.Header64, *elf.Prog64) {})

	image, err := newStore(t, Options{RegistryMirrors: upstream.mirrors()}).ArgoCD(t.Context(), "", program)
	g.Expect(err).NotTo(HaveOccurred())
	files, _ := contents(g, image)
	g.Expect(files).To(And(HaveKeyWithValue(argoCDProgram, content), HaveKey(HavePrefix("random_file"))))
}

func TestUnfitBinaryIsRefused(t *testing.T) {
	otherMachine, _ := writeELF(t, func(h *elf.Header64, _ *elf.Prog64) { h.Machine = uint16(elf.EM_RISCV) })
	otherSystem, _ := writeELF(t, func(h *elf.Header64, _ *elf.Prog64) { h.Ident[elf.EI_OSABI] = byte(elf.ELFOSABI_FREEBSD) })
	dynamic, _ := writeELF(t, func(_ *elf.Header64, p *elf.Prog64) { p.Type = uint32(elf.PT_INTERP) })
	g, store := NewWithT(t), newStore(t, Options{Offline: true})
	for program, problem := range map[string]string{
		"missing":    "no such file",
		"store.go":   "not a Linux program",
		otherMachine: "built for EM_RISCV",
		otherSystem:  "not Linux",
		dynamic:      "needs shared libraries",
	} {
		g.Expect(store.HelmController(t.Context(), "", program)).Error().To(MatchError(ContainSubstring(problem)))
		g.Expect(store.ArgoCD(t.Context(), "", program)).Error().To(MatchError(ContainSubstring(problem)))
	}
}
