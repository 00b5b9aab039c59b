package manifest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/seatrial/seatrial/harness/timeline"
)

// Maker reports whether a real program might have written a Secret or ConfigMap that pods need and lack.
// Only objects that have started count: programs whose account may write it, and custom resources, for their operators.
// It names the maker only with evidence: no other is told the name, or no other may write the object.
func (m Manifest) Maker(needed timeline.Ref, started func(timeline.Ref) bool) (maker timeline.Ref, possible bool) {
	isCustom := func(o Object) bool { return IsCustomGroup(o.Body.GroupVersionKind().Group) && started(o.Ref) }
	hasCustom := slices.ContainsFunc(m, isCustom)
	var allowed, told, untold Manifest
	for _, object := range m {
		switch {
		// The operator of a custom resource need not be in the run at all.
		case isCustom(object) && mentions(object.Fields, needed.Name()):
			told = append(told, object)
		case isCustom(object) && strings.HasPrefix(needed.Name(), object.Ref.Name()):
			untold = append(untold, object)
		case object.PodSpec() != nil && m.mayWrite(object, needed):
			allowed = append(allowed, object)
		}
	}
	for _, program := range allowed {
		// A Job that is told which object to make is not credited with any other.
		isTold := func(ref timeline.Ref) bool { return ref.Kind() == needed.Kind() && m.tells(program, ref.Name()) }
		switch runsOnce := RunsToEnd(program.Ref); {
		case !started(program.Ref):
		case isTold(needed):
			told = append(told, program)
		case runsOnce && !slices.ContainsFunc(m.foreignNeeds(), isTold), !runsOnce && hasCustom:
			untold = append(untold, program)
		}
	}
	switch suspects := untold.Refs(); {
	case len(told.Refs()) == 1:
		return told[0].Ref, true
	case len(told) == 0 && len(suspects) == 1 && slices.Equal(suspects, allowed.Refs()):
		return suspects[0], true
	}
	return "", len(told)+len(untold) > 0
}

// foreignNeeds lists what pods need and the manifest does not hold.
func (m Manifest) foreignNeeds() (needs []timeline.Ref) {
	for _, object := range m {
		needs = append(needs, object.Needs...)
	}
	return slices.DeleteFunc(needs, func(ref timeline.Ref) bool {
		_, held := m.Find(ref)
		return held
	})
}

// tells reports whether a name stands in a program's command or environment, or in a ConfigMap that it reads.
func (m Manifest) tells(program Object, name string) bool {
	orders := Fields{}
	for path, value := range program.Fields {
		if strings.HasSuffix(path, ".command") || strings.HasSuffix(path, ".args") || strings.HasSuffix(path, "].value") {
			orders[path] = value
		}
	}
	return mentions(orders, name) || slices.ContainsFunc(program.Needs, func(ref timeline.Ref) bool {
		config, _ := m.Find(ref)
		return ref.Kind() == "ConfigMap" && mentions(config.Fields, name)
	})
}

func mentions(fields Fields, name string) bool {
	whole := regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(name) + `($|[^\w.-])`)
	for path, value := range fields {
		if !strings.HasPrefix(path, "metadata.") && whole.MatchString(value) {
			return true
		}
	}
	return false
}

func (m Manifest) mayWrite(program Object, target timeline.Ref) bool {
	isAccount := func(s rbacv1.Subject) bool {
		return s.Kind == rbacv1.ServiceAccountKind && s.Name == cmp.Or(program.Account, "default")
	}
	writes := func(rule rbacv1.PolicyRule) bool {
		return slices.ContainsFunc(rule.Resources, func(r string) bool { return r == "*" || r == strings.ToLower(target.Kind())+"s" }) &&
			(len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, target.Name())) &&
			slices.ContainsFunc(rule.Verbs, func(verb string) bool { return slices.Contains([]string{"*", "create", "update", "patch"}, verb) })
	}
	return slices.ContainsFunc(m, func(o Object) bool {
		binding, _ := As[rbacv1.RoleBinding](o, "RoleBinding", "ClusterRoleBinding")
		if !slices.ContainsFunc(binding.Subjects, isAccount) {
			return false
		}
		if object, held := m.Find(timeline.NewRef(binding.RoleRef.Kind, binding.RoleRef.Name)); held {
			role, _ := As[rbacv1.Role](object, binding.RoleRef.Kind)
			return slices.ContainsFunc(role.Rules, writes)
		}
		return slices.Contains([]string{"cluster-admin", "admin", "edit"}, binding.RoleRef.Name)
	})
}
