package facts

import (
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Permission is some verbs on some resources, which are written as for kubectl.
type Permission struct{ Verbs, Resources []string }

// Widened lists what a role allows after the step, and did not before.
func (c *Change) Widened() (gained []Permission) {
	old, _ := manifest.As[rbacv1.ClusterRole](c.Old, "Role", "ClusterRole")
	next, _ := manifest.As[rbacv1.ClusterRole](c.New, "Role", "ClusterRole")
	_, uncovered := validation.Covers(old.Rules, next.Rules)
	verbs := map[string][]string{}
	for _, rule := range uncovered { // each has one verb, on one resource or URL
		resource := strings.Trim(strings.Join(slices.Concat(rule.Resources, rule.APIGroups, rule.NonResourceURLs), "."), ".")
		resource = strings.Join(append([]string{resource}, rule.ResourceNames...), "/")
		verbs[resource] = lists.Unique(verbs[resource], rule.Verbs)
	}
	for _, alike := range lists.Group(slices.Sorted(maps.Keys(verbs)), func(resource string) string { return strings.Join(verbs[resource], " ") }) {
		gained = append(gained, Permission{verbs[alike[0]], alike})
	}
	return gained
}

// Granted gives a binding's role, and the subjects that get it in the step, each as Kind/name.
func (c *Change) Granted() (role string, subjects []string) {
	old, _ := asBinding(c.Old)
	next, _ := asBinding(c.New)
	for _, subject := range next.Subjects {
		if old.RoleRef != next.RoleRef || !slices.Contains(old.Subjects, subject) {
			subjects = append(subjects, subject.Kind+"/"+subject.Name)
		}
	}
	return next.RoleRef.Kind + "/" + next.RoleRef.Name, subjects
}
