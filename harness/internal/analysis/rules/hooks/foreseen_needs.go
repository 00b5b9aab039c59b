package hooks

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// need is a reference of a pod, with what the pod would find there.
type need struct {
	user   facts.Turn
	ref    timeline.Ref
	supply facts.Supply
	// indirect marks a supply that is not the object, but the program or the custom resource that makes it.
	indirect bool
	// pullSecret marks a Secret that a public image does without.
	pullSecret bool
}

// foreseenNeeds lists the needs of each turn.
func foreseenNeeds(s *facts.Schedule) (needs []need) {
	for _, turn := range s.Turns {
		if !facts.WantsPods(turn.Object) {
			continue
		}
		for _, ref := range turn.Needs {
			n := need{user: turn, ref: ref, supply: s.Supply(turn, ref.Kind(), ref.Name())}
			if n.supply.Presence != facts.Present && turn.NeedField(ref) == "" {
				continue
			}
			if n.supply.Presence == facts.Foreign {
				n = n.throughMaker(s)
			}
			needs = append(needs, n)
		}
		if !s.Order.IsHook(turn.Object) || s.Pod(turn.Object) == nil {
			continue
		}
		for _, secret := range s.Pod(turn.Object).ImagePullSecrets {
			ref := timeline.NewRef("Secret", secret.Name)
			if supply := s.Supply(turn, "Secret", secret.Name); supply.Presence != facts.Foreign && !slices.Contains(turn.Needs, ref) {
				needs = append(needs, need{user: turn, ref: supply.Ref, supply: supply, pullSecret: true})
			}
		}
	}
	return needs
}

// needsThatAre keeps the needs with one of the answers, each once.
func needsThatAre(s *facts.Schedule, answers ...facts.Presence) (needs []need) {
	told := map[[2]timeline.Ref]bool{}
	for _, n := range facts.Derive(s, foreseenNeeds) {
		if pair := [2]timeline.Ref{n.user.Ref, n.ref}; slices.Contains(answers, n.supply.Presence) && !told[pair] {
			needs, told[pair] = append(needs, n), true
		}
	}
	return needs
}

// throughMaker follows a need that the chart does not render to the objects that may make it. It comes later only if they all do.
func (n need) throughMaker(s *facts.Schedule) need {
	for _, maker := range makersOf(s, n) {
		supply := s.SupplyOf(n.user, maker)
		if n.indirect = true; supply.Presence != facts.Later {
			n.supply = facts.Supply{Object: maker, Presence: facts.Present}
			break
		}
		n.supply = supply
	}
	return n
}

// makerIndex holds the objects that may make a Secret or ConfigMap, by each name that they are told.
type makerIndex map[string]manifest.Manifest

func makersOf(s *facts.Schedule, n need) manifest.Manifest {
	if kind := n.ref.Kind(); kind != "Secret" && kind != "ConfigMap" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(facts.Derive(s, indexMakers)[n.ref.Name()]), func(o manifest.Object) bool {
		if o.SecretMade() != "" {
			return n.ref.Kind() != "Secret" || s.NamespaceOf(o) != s.NamespaceOf(n.user.Object)
		}
		return !slices.Contains(s.Around(o).Manifest.Writers(n.ref).Refs(), o.Ref)
	})
}

func indexMakers(s *facts.Schedule) makerIndex {
	index := makerIndex{}
	for _, object := range s.Manifest {
		if name := object.SecretMade(); name != "" {
			index[name] = append(index[name], object)
		}
		if object.Account == "" && !manifest.RunsToEnd(object.Ref) || len(s.Grants(object)) == 0 || s.Pod(object) == nil {
			continue
		}
		words := map[string]bool{}
		for _, container := range containersOf(s.Pod(object)) {
			for _, setting := range settingsOf(s.Around(object).Manifest, object, s.Pod(object), container) {
				for word := range strings.FieldsFuncSeq(setting.value, isOutsideName) {
					words[word] = true
				}
			}
		}
		for word := range words {
			index[word] = append(index[word], object)
		}
	}
	return index
}

func isOutsideName(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '.' && r != '_'
}

// finding points at the reference, and at what it leads to.
func (n need) finding() rules.Finding {
	f := aboutNeed(n.user.Object, n.ref)
	switch {
	case n.pullSecret:
		f = rules.About(n.user.Ref, n.ref).At(n.user.Ref, n.user.PodPath()+"spec.imagePullSecrets["+n.ref.Name()+"]").At(n.ref, "")
	case n.indirect:
		f.Objects = append(f.Objects, n.supply.Ref)
		f = f.At(n.supply.Ref, "")
	}
	return f
}

// sayMaker says how an indirect supply is bound up with the need.
func (n need) sayMaker(f rules.Finding) rules.Finding {
	switch {
	case !n.indirect:
		return f
	case n.supply.SecretMade() != "":
		return f.Say("A controller makes that Secret from %s.", n.supply.Ref)
	}
	return f.Say("%s is given that name, and may write it.", n.supply.Ref)
}

// doubted lowers a finding to a warning where the pod may start all the same.
func (n need) doubted(f rules.Finding) rules.Finding {
	switch {
	case n.pullSecret:
		return f.Say("It is an image pull secret, so the pod starts only if the node can pull the image without it.").Unsettled()
	case n.indirect:
		return f.Unsettled()
	}
	return f
}

// aboutNeed starts a finding that points at a pod's reference to an object.
func aboutNeed(user manifest.Object, needed timeline.Ref) rules.Finding {
	return rules.About(user.Ref, needed).At(user.Ref, user.NeedField(needed)).At(needed, "")
}

// hookField is the annotation that makes an object a hook for the engine.
func hookField(order lifecycle.Order, o manifest.Object) string {
	if len(o.HelmHooks) == 0 || order.ReadsArgoHooks && len(o.ArgoHooks) > 0 {
		return "metadata.annotations." + manifest.ArgoHook
	}
	return "metadata.annotations." + manifest.HelmHook
}

// aboutHook starts a finding that points at the annotation of a hook.
func aboutHook(e facts.Step, hook manifest.Object) rules.Finding {
	return rules.About(hook.Ref).At(hook.Ref, hookField(e.Order, hook))
}

// userIndex holds the objects whose pods name each Secret, ConfigMap, ServiceAccount or claim.
type userIndex map[timeline.Ref]manifest.Manifest

func indexUsers(s *facts.Schedule) userIndex {
	users := userIndex{}
	for _, object := range s.Manifest {
		for _, ref := range slices.Concat(object.Needs, object.ReadsAtStart) {
			users[ref] = append(users[ref], object)
		}
	}
	return users
}

// hookOf gives one hook that names an object, if any does.
func (users userIndex) hookOf(ref timeline.Ref) manifest.Manifest {
	if at := slices.IndexFunc(users[ref], func(o manifest.Object) bool { return rules.HookOf(o) != "" }); at >= 0 {
		return users[ref][at : at+1]
	}
	return nil
}
