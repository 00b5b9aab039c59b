package images

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"io"
	"net/http/httptest"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	. "github.com/onsi/gomega"
)

func TestTheActorIsPushedForTheArchitectureOfTheNodes(t *testing.T) {
	g, upstream := NewWithT(t), startRegistry(t, (*httptest.Server).Start)
	pushed, err := newStore(t, Options{Offline: true}).PushActor(t.Context(), upstream.Listener.Addr().String()+"/actor", "arm64")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(crane.Pull(pushed.Ref, crane.WithPlatform(&v1.Platform{OS: "linux", Architecture: "amd64"}))).Error().To(HaveOccurred())
	image, err := crane.Pull(pushed.Ref, crane.WithPlatform(&v1.Platform{OS: "linux", Architecture: "arm64"}))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(image.ConfigFile()).To(HaveField("Architecture", "arm64"))

	files := tar.NewReader(mutate.Extract(image))
	for name := ""; name != "actor"; {
		header, err := files.Next()
		g.Expect(err).NotTo(HaveOccurred())
		name = header.Name
	}
	program, err := io.ReadAll(files)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(elf.NewFile(bytes.NewReader(program))).To(HaveField("Machine", elf.EM_AARCH64))
}
