package manifest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/seatrial/seatrial/harness/timeline"
)

// Maker finds an object whose real program might have written a Secret or ConfigMap that pods need and lack.
// Only those that have started count, and only if the manifest lets their account write that kind.
func (m Manifest) Maker(needed timeline.Ref, started func(timeline.Ref) bool) (timeline.Ref, bool) {
	custom := slices.IndexFunc(m, func(o Object) bool { return IsCustomGroup(o.Body.GroupVersionKind().Group) && started(o.Ref) })
	for _, object := range m {
		if podSpec(object.Body) == nil || !started(object.Ref) || !m.mayWrite(object, needed.Kind()) {
			continue
		}
		runsOnce := RunsToEnd(object.Ref)
		// A Job that is told which object to make is not credited with any other.
		told := func(ref timeline.Ref) bool { return ref.Kind() == needed.Kind() && m.tells(object, ref.Name()) }
		if told(needed) || runsOnce && !slices.ContainsFunc(m.foreignNeeds(), told) || !runsOnce && custom >= 0 {
			return object.Ref, true
		}
	}
	// The operator of a custom resource need not be in the run at all.
	for _, object := range m {
		if IsCustomGroup(object.Body.GroupVersionKind().Group) && started(object.Ref) &&
			(mentions(object.Fields, needed.Name()) || strings.HasPrefix(needed.Name(), object.Ref.Name())) {
			return object.Ref, true
		}
	}
	return "", false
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

func (m Manifest) mayWrite(program Object, kind string) bool {
	isAccount := func(s rbacv1.Subject) bool {
		return s.Kind == rbacv1.ServiceAccountKind && s.Name == cmp.Or(program.Account, "default")
	}
	writes := func(rule rbacv1.PolicyRule) bool {
		return slices.ContainsFunc(rule.Resources, func(r string) bool { return r == "*" || r == strings.ToLower(kind)+"s" }) &&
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

// KeysOf lists the keys of a Secret or ConfigMap that the manifest's pods name.
func (m Manifest) KeysOf(ref timeline.Ref) (keys []string) {
	for _, object := range m {
		if pod := podSpec(object.Body); pod != nil {
			keys = append(keys, needsOf(pod).keys[Short(ref)]...)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
