package upgrade

import (
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

var (
	listKey = regexp.MustCompile(`\[[^\]]*\]`)
	// freeText matches the paths at which a program or a controller can be given the name of any object.
	freeText = regexp.MustCompile(`\.(command|args|env\.value|resourceNames)$|^data\.|metadata\.annotations\.`)
)

// references answers which objects of a manifest depend on another.
type references struct {
	objects manifest.Manifest
	fields  []manifest.Fields
}

func referencesIn(objects manifest.Manifest) references {
	r := references{objects: objects, fields: make([]manifest.Fields, len(objects))}
	for i, object := range objects {
		if object.Body != nil && object.Ref.Kind() != crdKind { // a schema is large, and names no object
			r.fields[i] = manifest.FieldsOf(object.Body.Object)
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
				users = append(users, r.runningAs(subject.Name)...)
			}
		}
		return users
	}
	name := regexp.MustCompile(`(^|[^\w.-])` + regexp.QuoteMeta(target.Ref.Name()) + `($|[^\w.-])`)
	for i, object := range r.objects {
		_, isBinding := asBinding(object)
		switch {
		case object.Ref == target.Ref, !refersTo(object, r.fields[i], target.Ref, name):
		case isBinding && target.Ref.Kind() == rbacv1.ServiceAccountKind: // granting rights to an account does not use it
		case isBinding:
			users = append(append(users, object), r.users(object)...)
		case object.Ref.Kind() == rbacv1.ServiceAccountKind: // its pods get its image pull secrets
			users = append(append(users, object), r.runningAs(object.Ref.Name())...)
		default:
			users = append(users, object)
		}
	}
	return users
}

func (r references) runningAs(account string) manifest.Manifest {
	return slices.DeleteFunc(slices.Clone(r.objects), func(o manifest.Object) bool {
		byDefault := account == "default" && o.Account == "" && o.PodSpec() != nil
		return o.Account != account && !byDefault
	})
}

func asBinding(o manifest.Object) (rbacv1.RoleBinding, bool) {
	return manifest.As[rbacv1.RoleBinding](o, "RoleBinding", "ClusterRoleBinding")
}

// refersTo finds target in a field that is meant for its kind, in free text, or anywhere in a custom resource.
func refersTo(user manifest.Object, fields manifest.Fields, target timeline.Ref, name *regexp.Regexp) bool {
	if slices.Contains(user.Needs, target) || slices.Contains(user.ReadsAtStart, target) {
		return true
	}
	for path, value := range fields {
		if !name.MatchString(value) {
			continue
		}
		plain := listKey.ReplaceAllString(path, "")
		parent, isName := strings.CutSuffix(path, ".name")
		// Such as tls.secretName, imagePullSecrets.name and serviceAccountName.
		holder := strings.TrimSuffix(plain, ".name")
		forKind := strings.Contains(strings.ToLower(holder[strings.LastIndex(holder, ".")+1:]), strings.ToLower(target.Kind()))
		switch {
		case isName && fields[parent+".kind"] != "":
			if fields[parent+".kind"] == target.Kind() && value == target.Name() {
				return true
			}
		case forKind, freeText.MatchString(plain):
			return true
		case manifest.IsCustomGroup(user.Body.GroupVersionKind().Group) && !strings.Contains(strings.ToLower(plain), "labels."):
			return true
		}
	}
	return false
}
