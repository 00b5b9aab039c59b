package pods

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// sources answers which keys the chart's Secrets and ConfigMaps would have during a step.
type sources struct {
	p        facts.Prediction
	applied  map[timeline.Ref]manifest.Manifest
	standing map[timeline.Ref]manifest.Object
	// writes lists the rules by which the chart lets a program change an object that exists.
	writes func() []rbacv1.PolicyRule
}

func sourcesOf(p facts.Prediction, applied manifest.Manifest) sources {
	s := sources{p: p, applied: map[timeline.Ref]manifest.Manifest{}, standing: p.Standing()}
	for _, object := range applied {
		s.applied[object.Ref] = append(s.applied[object.Ref], object)
	}
	if !lifecycle.Deploys(p.Action) {
		for _, object := range p.Ordinary() {
			s.standing[object.Ref] = object
		}
	}
	s.writes = sync.OnceValue(func() (all []rbacv1.PolicyRule) {
		for _, object := range p.Manifest {
			role, _ := manifest.As[rbacv1.Role](object, "Role", "ClusterRole")
			all = append(all, role.Rules...)
			if name := object.Fields["roleRef.name"]; name == "cluster-admin" || name == "admin" || name == "edit" {
				all = append(all, rbacv1.PolicyRule{Verbs: []string{"*"}, Resources: []string{"*"}})
			}
		}
		return slices.DeleteFunc(all, func(rule rbacv1.PolicyRule) bool {
			return !hasAny(rule.Verbs, "*", "update", "patch") || !hasAny(rule.Resources, "*", "secrets", "configmaps")
		})
	})
	return s
}

func hasAny(list []string, wanted ...string) bool { return len(facts.Common(wanted, list)) > 0 }

// seenBy lists the forms in which a reader may find an object, the latest last. It is empty if the chart does not give it the object.
func (s sources) seenBy(reader manifest.Object, source timeline.Ref) manifest.Manifest {
	forms := slices.DeleteFunc(slices.Clone(s.applied[source]), func(o manifest.Object) bool { return s.p.Order.Awaits(reader, o, s.p.Action) })
	if old, stands := s.standing[source]; stands && len(forms) == 0 {
		return manifest.Manifest{old}
	}
	return forms
}

// chartMayWrite reports whether a program of the chart is allowed to add keys to an object.
func (s sources) chartMayWrite(source timeline.Ref) bool {
	return slices.ContainsFunc(s.writes(), func(rule rbacv1.PolicyRule) bool {
		return hasAny(rule.Resources, "*", strings.ToLower(source.Kind())+"s") && (len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, source.Name()))
	})
}

// asksForContent matches the labels and annotations by which controllers are told to generate, inject or replicate data.
var asksForContent = regexp.MustCompile(`(?i)generat|inject|replicat|reflect|sealedsecrets|cert-manager`)

// isFilledLater holds for an object that is empty, or that asks a controller for content. The chart only holds its place.
func isFilledLater(source manifest.Object) bool {
	if len(renderedKeys(source)) == 0 || source.Fields["type"] == string(corev1.SecretTypeServiceAccountToken) {
		return true
	}
	for path := range source.Fields {
		if key, isMetadata := strings.CutPrefix(path, "metadata."); isMetadata && asksForContent.MatchString(key) {
			return true
		}
	}
	return false
}
