package facts

import (
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

var (
	listKey = lazily(`\[[^\]]*\]`)
	// freeText matches the paths at which a program or a controller can be given the name of any object.
	freeText = lazily(`\.(command|args|env\.value|resourceNames)$|^data\.|metadata\.annotations\.`)
)

// Dependents answers which objects of a manifest depend on some others.
type Dependents struct {
	objects manifest.Manifest
	// mentions holds the fields in which the first word of a target's name stands, in the order of the objects.
	mentions map[string][]mention
	// byAccount holds what runs as each ServiceAccount, and under "" all that runs.
	byAccount map[string]manifest.Manifest
}

type mention struct {
	user int
	path string
}

func firstWord(name string) string {
	for _, word := range namesIn(name) {
		return word
	}
	return ""
}

// Dependents reads the manifest once, however many targets there are.
func (e Step) Dependents(targets manifest.Manifest) Dependents {
	d := Dependents{objects: e.Manifest, mentions: map[string][]mention{}, byAccount: map[string]manifest.Manifest{}}
	for _, target := range targets {
		d.mentions[firstWord(target.Ref.Name())] = nil
	}
	for i, object := range e.Manifest {
		if len(object.Containers()) > 0 || object.Account != "" {
			for _, account := range []string{AccountOf(object), ""} {
				d.byAccount[account] = append(d.byAccount[account], object)
			}
		}
		if IsCRD(object.Ref) { // a schema is large, and names no object
			continue
		}
		for path, value := range object.Fields {
			for _, word := range namesIn(value) {
				if known, wanted := d.mentions[word]; wanted && (len(known) == 0 || known[len(known)-1] != mention{i, path}) {
					d.mentions[word] = append(known, mention{i, path})
				}
			}
		}
	}
	return d
}

// Of lists the objects that depend on a target. A role and its binding are used by whatever runs as the binding's subjects.
// It errs towards finding a user, since its answer decides whether deleting the target is safe advice.
func (d Dependents) Of(target manifest.Object) (users manifest.Manifest) {
	if binding, isBinding := asBinding(target); isBinding {
		for _, subject := range binding.Subjects {
			if _, account, isAccount := accountsOf(subject, ""); isAccount {
				users = append(users, d.byAccount[account]...)
			}
		}
		return users
	}
	name := regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(target.Ref.Name()) + `($|[^\w.-])`)
	last := -1
	for _, m := range d.mentions[firstWord(target.Ref.Name())] {
		object := d.objects[m.user]
		if m.user == last || object.Ref == target.Ref || !refersTo(object, m.path, target.Ref, name) {
			continue
		}
		last = m.user
		switch {
		case IsBinding(object.Ref) && target.Ref.Kind() == rbacv1.ServiceAccountKind: // granting rights to an account does not use it
		case IsBinding(object.Ref):
			users = append(append(users, object), d.Of(object)...)
		case object.Ref.Kind() == rbacv1.ServiceAccountKind: // its pods get its image pull secrets
			users = append(append(users, object), d.byAccount[object.Ref.Name()]...)
		default:
			users = append(users, object)
		}
	}
	return users
}

// refersTo finds target in a field that is meant for its kind, in free text, or anywhere in a custom resource.
func refersTo(user manifest.Object, path string, target timeline.Ref, name *regexp.Regexp) bool {
	if slices.Contains(user.Needs, target) || slices.Contains(user.ReadsAtStart, target) {
		return true
	}
	value := user.Fields[path]
	if !name.MatchString(value) {
		return false
	}
	if parent, isName := strings.CutSuffix(path, ".name"); isName && user.Fields[parent+".kind"] != "" {
		return user.Fields[parent+".kind"] == target.Kind() && value == target.Name()
	}
	plain := listKey().ReplaceAllString(path, "")
	// Such as tls.secretName, imagePullSecrets.name and serviceAccountName.
	holder := strings.TrimSuffix(plain, ".name")
	forKind := strings.Contains(strings.ToLower(holder[strings.LastIndex(holder, ".")+1:]), strings.ToLower(target.Kind()))
	return forKind || freeText().MatchString(plain) || IsCustom(user) && !strings.Contains(strings.ToLower(plain), "labels.")
}
