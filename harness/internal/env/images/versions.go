package images

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// kubernetesRelease is a release for which kind has published a node image.
type kubernetesRelease struct {
	version string
	// digest is that of the image's index. kind may push a tag again, for another version of itself.
	digest string
	// onCondaForge marks one that a node can be assembled for.
	onCondaForge bool
}

func kubernetesReleases() map[string]kubernetesRelease {
	return map[string]kubernetesRelease{
		"1.31": {"v1.31.4", "2cb39f7295fe7eafee0842b1052a599a4fb0f8bcf3f83d96c7f4864c357c6c30", true},
		"1.32": {"v1.32.3", "b36e76b4ad37b88539ce5e07425f77b29f73a8eaaebf3f1a8bc9c764401d118c", true},
		"1.33": {"v1.33.4", "25a6018e48dfcaee478f4a59af81157a437f15e6e140bf103f85a2e7cd0cbbf2", true},
		"1.34": {"v1.34.3", "08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48", true},
		"1.35": {"v1.35.8", "07b2536e30b803ed61d1677a79df6115f798ce64c80f9e22f6ed45afd09323c0", false},
		"1.36": {"v1.36.4", "099e049362a1526b2db71494e1947aae99bd16290d7c895f2b7ea312e3cbfaed", false},
		"1.37": {"v1.37.0", "a1ed56cfb0e7b93589bdf97c8cd566405a265939e3620fc4f5de89adff580ae5", false},
	}
}

func (r kubernetesRelease) image() string {
	return "docker.io/kindest/node:" + r.version + "@sha256:" + r.digest
}

// KubernetesRelease returns the release ("v1.34.3") that stands for a minor ("1.34"; "" is the default).
func KubernetesRelease(minor string) (string, error) {
	release, err := findKubernetes(minor)
	return release.version, err
}

func findKubernetes(minor string) (kubernetesRelease, error) {
	releases := kubernetesReleases()
	wanted := strings.TrimPrefix(cmp.Or(minor, DefaultKubernetes), "v")
	for known, release := range releases {
		if wanted == known || "v"+wanted == release.version {
			return release, nil
		}
	}
	return kubernetesRelease{}, fmt.Errorf("unsupported Kubernetes version %q: choose one of %s", minor, strings.Join(slices.Sorted(maps.Keys(releases)), ", "))
}

// releaseTag spells a program's version as its tag, with a leading v.
func releaseTag(program, version, fallback string) (string, error) {
	tag := "v" + strings.TrimPrefix(cmp.Or(version, fallback), "v")
	if !regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`).MatchString(tag) {
		return "", fmt.Errorf("%q is no version of %s: want one like %s", version, program, fallback)
	}
	return tag, nil
}
