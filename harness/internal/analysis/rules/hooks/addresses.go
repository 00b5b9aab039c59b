package hooks

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

var (
	hostLike = regexp.MustCompile(`\w[\w.-]*\w|\w`)
	// beforeHost ends a text after which a host stands, and hostKey is the name of a setting that holds one.
	beforeHost = regexp.MustCompile(`(?i)(//|@|\s-h\s*|(host|hostname|server|addr|address|endpoint)s?["']?\s*[=: ]\s*|\b(nslookup|dig|ping|getent hosts)\s+)["']?$`)
	hostKey    = regexp.MustCompile(`(?i)host|server|addr|endpoint|ur[il]|broker|seeds|nodes`)
	portAfter  = regexp.MustCompile(`^["']?([: ])["']?(\d+|\$)`)
	// A URL's user stands before an @, with or without a password.
	userAfter = regexp.MustCompile(`^(:[^\s/@]*)?@`)
)

// isHostOf reports whether a host name is one that the cluster's DNS gives a Service, or a pod behind it.
func isHostOf(host string, service manifest.Object) bool {
	parts := strings.Split(strings.ToLower(host), ".")
	if len(parts) > 1 && parts[1] == service.Ref.Name() && parts[0] != parts[1] && strings.Contains(parts[0], "-") {
		parts = parts[1:]
	}
	switch {
	case parts[0] != service.Ref.Name():
		return false
	case len(parts) == 1:
		return true
	case len(parts) > 2 && parts[2] != "svc":
		return false
	case namespaceOf(service) != "":
		return parts[1] == namespaceOf(service)
	}
	return len(parts) > 2 || !slices.Contains([]string{"com", "org", "net", "io", "sh", "sql", "py", "js", "json", "yaml", "yml", "conf"}, parts[1])
}

// namesHost reports whether a text holds the name of a Service as a word of its own.
func namesHost(text string, service manifest.Object) bool {
	return slices.ContainsFunc(hostLike.FindAllString(text, -1), func(host string) bool { return isHostOf(host, service) })
}

// addresses reports whether a setting uses the name of a Service as an address. A name such as db is also a user, a folder and a command.
func (s setting) addresses(service manifest.Object) bool {
	if !strings.Contains(s.value, service.Ref.Name()) {
		return false
	}
	spec, _ := manifest.As[corev1.Service](service, "Service")
	for _, at := range hostLike.FindAllStringIndex(s.value, -1) {
		before, host, after := s.value[:at[0]], s.value[at[0]:at[1]], s.value[at[1]:]
		isPath := strings.HasSuffix(before, "/") && !strings.HasSuffix(before, "//")
		if !isHostOf(host, service) || isPath || userAfter.MatchString(after) || strings.HasPrefix(after, "://") {
			continue
		}
		port := portAfter.FindStringSubmatch(after)
		hasPort := port != nil && (port[1] == ":" || slices.ContainsFunc(spec.Spec.Ports, func(p corev1.ServicePort) bool { return strconv.Itoa(int(p.Port)) == port[2] }))
		if hasPort || strings.Contains(host, ".svc") || beforeHost.MatchString(before) || before == "" && hostKey.MatchString(s.key) {
			return true
		}
	}
	return false
}

// backends lists the workloads whose pods a Service selects.
func backends(objects manifest.Manifest, service manifest.Object) manifest.Manifest {
	spec, _ := manifest.As[corev1.Service](service, "Service")
	if len(spec.Spec.Selector) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool {
		if !manifest.IsWorkload(o.Ref) || o.Body == nil || !inOneNamespace(o, service) {
			return true
		}
		own, _, _ := unstructured.NestedStringMap(o.Body.Object, "spec", "template", "metadata", "labels")
		return !labels.SelectorFromSet(spec.Spec.Selector).Matches(labels.Set(own))
	})
}
