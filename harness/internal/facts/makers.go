package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// SecretMadeOf is the name of the Secret that a well-known controller makes of a custom resource. It is empty for any other object.
func SecretMadeOf(o manifest.Object) string {
	switch o.Ref.Kind() {
	case "Certificate":
		return o.Text("spec", "secretName")
	case "VaultStaticSecret", "VaultDynamicSecret", "VaultPKISecret":
		return o.Text("spec", "destination", "name")
	case "ExternalSecret":
		return cmp.Or(o.Text("spec", "target", "name"), o.Ref.Name())
	case "SealedSecret", "OnePasswordItem":
		return o.Ref.Name()
	}
	return ""
}

// makersFor lists what is known to make a Secret or a ConfigMap that an object's pods need:
// the custom resources of well-known controllers, and the programs that are told its name and may write it.
func (e Step) makersFor(user manifest.Object, needed timeline.Ref) manifest.Manifest {
	if kind := needed.Kind(); kind != "Secret" && kind != "ConfigMap" {
		return nil
	}
	namespace := e.NamespaceOf(user)
	return lists.Filter(once(e, "makers", e.possibleMakers), func(maker manifest.Object) bool {
		if SecretMadeOf(maker) == "" {
			return isToldName(maker, needed.Name(), e.Rendered) && !slices.Contains(maker.Needs, needed) && e.Grants().Allow(maker, making(needed, namespace))
		}
		return needed.Kind() == "Secret" && SecretMadeOf(maker) == needed.Name() && mayBeSame(e.NamespaceOf(maker), namespace)
	})
}

func making(needed timeline.Ref, namespace string) Request {
	return Writing(needed, namespace, "create", "update", "patch")
}

// possibleMakers lists the objects that may make some Secret or ConfigMap.
func (e Step) possibleMakers() manifest.Manifest {
	return e.Where(func(o manifest.Object) bool {
		return SecretMadeOf(o) != "" || o.PodSpec() != nil && len(e.Grants().Of(o)) > 0
	})
}

// MakerOf reports whether a real program might have written a Secret or ConfigMap that pods need and lack.
// Only objects that have started count: programs whose account may write it, and custom resources, for their operators.
// It names the maker only with evidence: no other is told the name, or no other may write the object.
// The objects may be those of several steps.
func MakerOf(objects manifest.Manifest, needed timeline.Ref, namespace string, started func(timeline.Ref) bool) (timeline.Ref, bool) {
	grants, hasCustom := grantsAmong("", objects), false
	var allowed, told, untold manifest.Manifest
	for _, object := range objects {
		// The operator of a custom resource need not be in the run at all.
		isCustom := IsCustom(object) && started(object.Ref)
		hasCustom = hasCustom || isCustom
		switch {
		case isCustom && contentWordsOf(object)[needed.Name()]:
			told = append(told, object)
		case isCustom && strings.HasPrefix(needed.Name(), object.Ref.Name()):
			untold = append(untold, object)
		case object.PodSpec() != nil && grants.Allow(object, making(needed, namespace)):
			allowed = append(allowed, object)
		}
	}
	held := objects.ByRef()
	for _, program := range allowed {
		// A Job that is told which object to make is not credited with any other.
		isTold := func(ref timeline.Ref) bool {
			return ref.Kind() == needed.Kind() && isToldName(program, ref.Name(), objects.Find)
		}
		isToldForeign := func(ref timeline.Ref) bool { return isTold(ref) && held[ref].Ref == "" }
		needsToldObject := func(user manifest.Object) bool { return slices.ContainsFunc(user.Needs, isToldForeign) }
		switch runsOnce := manifest.RunsToEnd(program.Ref); {
		case !started(program.Ref):
		case isTold(needed):
			told = append(told, program)
		case runsOnce && !slices.ContainsFunc(objects, needsToldObject), !runsOnce && hasCustom:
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

// commandWords are those of an object's commands and variables, and contentWords those of all but its metadata.
type (
	commandWords map[string]bool
	contentWords map[string]bool
)

// isToldName reports whether a name is a word of a program's commands and variables, or of a ConfigMap that it needs.
func isToldName(program manifest.Object, name string, find func(timeline.Ref) (manifest.Object, bool)) bool {
	own := manifest.Once(program, func(o manifest.Object) commandWords {
		return wordsOfFields(o.Fields, func(path string) bool {
			return strings.HasSuffix(path, ".command") || strings.HasSuffix(path, ".args") || strings.HasSuffix(path, "].value")
		})
	})
	return own[name] || slices.ContainsFunc(program.Needs, func(ref timeline.Ref) bool {
		config, _ := find(ref)
		return ref.Kind() == "ConfigMap" && contentWordsOf(config)[name]
	})
}

func contentWordsOf(o manifest.Object) contentWords {
	return manifest.Once(o, func(o manifest.Object) contentWords {
		return wordsOfFields(o.Fields, func(path string) bool { return !strings.HasPrefix(path, "metadata.") })
	})
}

func wordsOfFields(fields manifest.Fields, reads func(path string) bool) map[string]bool {
	names := map[string]bool{}
	for path, value := range fields {
		if reads(path) {
			for _, name := range namesIn(value) {
				names[name] = true
			}
		}
	}
	return names
}
