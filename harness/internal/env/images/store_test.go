package images

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/kind/pkg/apis/config/defaults"
)

func TestBadOptionsAreToldTogether(t *testing.T) {
	_, err := NewStore(Options{
		RegistryMirrors: []string{
			"docker.io", "quay.io=mirror.example.com", "=https://mirror.example.com", "gcr.io=https://me:hunter2@mirror.example.com",
			"ghcr.io=https://a.example.com", "ghcr.io=https://b.example.com",
		},
		ExtraCAs: []string{"missing.pem", "store.go"},
	})
	g := NewWithT(t)
	for _, problem := range []string{
		`"docker.io": want registry=URL`, `"quay.io": the URL must start with`, "name the registry by its host",
		"must hold no credentials", `"ghcr.io": it has a mirror already`, "missing.pem: no such file", "store.go: holds no PEM certificate",
	} {
		g.Expect(err).To(MatchError(ContainSubstring(problem)))
	}
	g.Expect(err.Error()).NotTo(ContainSubstring("hunter2"))
}

func TestVersionsAreChecked(t *testing.T) {
	g := NewWithT(t)
	g.Expect(KubernetesRelease("")).To(HavePrefix("v" + DefaultKubernetes + "."))
	g.Expect(KubernetesRelease("v1.33")).To(Equal("v1.33.4"))
	g.Expect(KubernetesRelease("1.3")).Error().To(MatchError(ContainSubstring("1.31, 1.32, 1.33, 1.34")))
	g.Expect(newStore(t, Options{Offline: true}).ArgoCDManifest(t.Context(), "../latest")).Error().
		To(MatchError(ContainSubstring("no version of Argo CD")))
}

func TestNodeFilesComeFromTheLinkedKind(t *testing.T) {
	NewWithT(t).Expect(os.ReadFile("../../../../go.mod")).To(ContainSubstring(kindModule + " " + kindVersion + "\n"))
}

func TestNodeName(t *testing.T) {
	g := NewWithT(t)
	g.Expect(NodeName("redis")).To(Equal("docker.io/library/redis:latest"))
	g.Expect(NodeName("team/app:1")).To(Equal("docker.io/team/app:1"))
	g.Expect(NodeName("index.docker.io/library/redis:7")).To(Equal("docker.io/library/redis:7"))
	g.Expect(NodeName("localhost/app")).To(Equal("localhost/app:latest"))
	digest := "@sha256:" + strings.Repeat("a", 64)
	g.Expect(NodeName("registry.test:5000/app:1" + digest)).To(Equal("registry.test:5000/app" + digest))
	g.Expect(NodeName("Redis")).Error().To(MatchError(ContainSubstring("is no image name")))
	g.Expect(NodeName(ActorRef)).To(Equal(ActorRef))
}

func TestTheLinkedKindsOwnImageIsOffered(t *testing.T) {
	NewWithT(t).Expect(kubernetesReleases()).To(ContainElement(WithTransform(kubernetesRelease.image, Equal("docker.io/"+defaults.Image))))
}
