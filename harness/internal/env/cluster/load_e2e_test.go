//go:build e2e

package cluster

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/progress"
)

func uniqueRef() string { return "seatrial-test:" + strings.ToLower(rand.Text()) }

// variant is the actor under another name, made to fail with a message that holds word.
func variant(t *testing.T, c *Cluster, actor images.Image, ref, word string) images.Image {
	g := NewWithT(t)
	base, err := tarball.ImageFromPath(actor.Archive, nil)
	g.Expect(err).NotTo(HaveOccurred())
	config, err := base.ConfigFile()
	g.Expect(err).NotTo(HaveOccurred())
	config.Config.Cmd = []string{"dial", "-" + word}
	changed, err := mutate.Config(base, config.Config)
	g.Expect(err).NotTo(HaveOccurred())
	id, err := changed.ConfigName()
	g.Expect(err).NotTo(HaveOccurred())
	tag, err := name.NewTag(ref)
	g.Expect(err).NotTo(HaveOccurred())

	image := images.Image{Ref: ref, ID: id.String(), Archive: filepath.Join(t.TempDir(), "image.tar")}
	g.Expect(tarball.WriteToFile(image.Archive, tag, changed)).To(Succeed())
	t.Cleanup(func() {
		remove := c.onNode(`ctr --namespace k8s.io images remove "docker.io/library/$1" "localhost/$1" "$2"`, ref, image.ID)
		g.Expect(remove.Run(context.WithoutCancel(interrupted))).To(Succeed())
	})
	return image
}

func TestLoadGoesByContent(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	original, actor := sharedCluster(g)
	c, loads := *original, 0
	c.progress = func(update progress.Update) {
		if update.Ended {
			loads++
		}
	}
	ref := uniqueRef()
	first, second := variant(t, &c, actor, ref, "first"), variant(t, &c, actor, ref, "second")
	for _, image := range []images.Image{first, first, second, second, first} {
		g.Expect(c.Load(interrupted, image)).To(Succeed())
	}
	g.Expect(loads).To(Equal(3))
	g.Expect(runPod(t, &c, ref)).To(ContainSubstring("-first"))
}

func TestUserImageFromAnArchive(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	c, actor := sharedCluster(g)
	image := variant(t, c, actor, uniqueRef(), "archived")
	g.Expect(command.New("gzip", "--fast", image.Archive).Run(interrupted)).To(Succeed())
	g.Expect(c.LoadUserImage(interrupted, image.Archive+".gz")).To(Succeed())
	g.Expect(runPod(t, c, image.Ref)).To(ContainSubstring("-archived"))
}

func TestUserImageFromTheRuntime(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	c, actor := sharedCluster(g)
	image, runtime := variant(t, c, actor, uniqueRef(), "local"), c.record.Runtime
	g.Expect(runtime.Command("load", "--input", image.Archive).Run(interrupted)).To(Succeed())
	defer func() { g.Expect(runtime.Command("rmi", image.Ref).Run(t.Context())).To(Succeed()) }()

	g.Expect(c.LoadUserImage(interrupted, image.Ref)).To(Succeed())
	g.Expect(runPod(t, c, image.Ref)).To(ContainSubstring("-local"))
}

func TestBadUserImage(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	c, _ := sharedCluster(g)
	notes := filepath.Join(t.TempDir(), "notes.txt")
	g.Expect(os.WriteFile(notes, []byte("no image"), 0o600)).To(Succeed())
	g.Expect(c.LoadUserImage(interrupted, notes)).To(MatchError(ContainSubstring("did not take it as an image archive")))
	g.Expect(c.LoadUserImage(interrupted, uniqueRef())).To(MatchError(ContainSubstring("neither a file nor an image")))
}
