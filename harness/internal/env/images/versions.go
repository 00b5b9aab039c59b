package images

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// kubernetesReleases has, for each minor, a release that both kind and conda-forge publish.
func kubernetesReleases() map[string]string {
	return map[string]string{"1.31": "v1.31.4", "1.32": "v1.32.3", "1.33": "v1.33.4", "1.34": "v1.34.3"}
}

// KubernetesRelease returns the release ("v1.34.3") that stands for a minor ("1.34"; "" is the default).
func KubernetesRelease(minor string) (string, error) {
	releases := kubernetesReleases()
	wanted := strings.TrimPrefix(cmp.Or(minor, DefaultKubernetes), "v")
	for known, release := range releases {
		if wanted == known || "v"+wanted == release {
			return release, nil
		}
	}
	return "", fmt.Errorf("unsupported Kubernetes version %q: choose one of %s", minor, strings.Join(slices.Sorted(maps.Keys(releases)), ", "))
}

// releaseTag spells a program's version as its tag, with a leading v.
func releaseTag(program, version, fallback string) (string, error) {
	tag := "v" + strings.TrimPrefix(cmp.Or(version, fallback), "v")
	if !regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`).MatchString(tag) {
		return "", fmt.Errorf("%q is no version of %s: want one like %s", version, program, fallback)
	}
	return tag, nil
}
