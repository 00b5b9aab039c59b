package upgrade

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

var (
	listKey = regexp.MustCompile(`\[[^\]]*\]`)
	// freeText matches the paths at which a program or a controller can be given the name of any object.
	freeText = regexp.MustCompile(`\.(command|args|env\.value|resourceNames)$|^data\.|metadata\.annotations\.`)
)

// references answers which objects of a manifest depend on some others.
type references struct {
	objects manifest.Manifest
	// mentions holds the fields in which the first word of a target's name stands, in the order of the objects.
	mentions  map[string][]mention
	byAccount map[string]manifest.Manifest
}

type mention struct {
	user int
	path string
}

// words splits a text at whatever cannot be part of an ordinary name.
func words(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool {
		return r > unicode.MaxASCII || r != '_' && r != '.' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

func firstWord(name string) string {
	for word := range words(name) {
		return word
	}
	return ""
}

// referencesTo reads the manifest once, however many targets there are.
func referencesTo(targets, objects manifest.Manifest) references {
	r := references{objects: objects, mentions: map[string][]mention{}, byAccount: map[string]manifest.Manifest{}}
	for _, target := range targets {
		r.mentions[firstWord(target.Ref.Name())] = nil
	}
	for i, object := range objects {
		if account := cmp.Or(object.Account, "default"); object.MakesPods() || object.Account != "" {
			r.byAccount[account] = append(r.byAccount[account], object)
		}
		if object.Body == nil || object.Ref.Kind() == crdKind { // a schema is large, and names no object
			continue
		}
		for path, value := range object.Fields {
			for word := range words(value) {
				if known, wanted := r.mentions[word]; wanted && (len(known) == 0 || known[len(known)-1] != mention{i, path}) {
					r.mentions[word] = append(known, mention{i, path})
				}
			}
		}
	}
	return r
}

// users lists the objects that depend on target. A role and its binding are used by whatever runs as the binding's subjects.
// It errs towards finding a user, since its answer decides whether deleting target is safe advice.
func (r references) users(target manifest.Object) manifest.Manifest {
	var users manifest.Manifest
	if binding, is := asBinding(target); is {
		for _, subject := range binding.Subjects {
			if subject.Kind == rbacv1.ServiceAccountKind {
				users = append(users, r.byAccount[subject.Name]...)
			}
		}
		return users
	}
	name := regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(target.Ref.Name()) + `($|[^\w.-])`)
	last := -1
	for _, m := range r.mentions[firstWord(target.Ref.Name())] {
		object := r.objects[m.user]
		if m.user == last || object.Ref == target.Ref || !refersTo(object, m.path, target.Ref, name) {
			continue
		}
		last = m.user
		switch _, isBinding := asBinding(object); {
		case isBinding && target.Ref.Kind() == rbacv1.ServiceAccountKind: // granting rights to an account does not use it
		case isBinding:
			users = append(append(users, object), r.users(object)...)
		case object.Ref.Kind() == rbacv1.ServiceAccountKind: // its pods get its image pull secrets
			users = append(append(users, object), r.byAccount[object.Ref.Name()]...)
		default:
			users = append(users, object)
		}
	}
	return users
}

func asBinding(o manifest.Object) (rbacv1.RoleBinding, bool) {
	return manifest.As[rbacv1.RoleBinding](o, "RoleBinding", "ClusterRoleBinding")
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
	plain := listKey.ReplaceAllString(path, "")
	// Such as tls.secretName, imagePullSecrets.name and serviceAccountName.
	holder := strings.TrimSuffix(plain, ".name")
	forKind := strings.Contains(strings.ToLower(holder[strings.LastIndex(holder, ".")+1:]), strings.ToLower(target.Kind()))
	return forKind || freeText.MatchString(plain) || facts.IsCustom(user) && !strings.Contains(strings.ToLower(plain), "labels.")
}
