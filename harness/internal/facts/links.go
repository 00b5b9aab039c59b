package facts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// BrokenLink is a link that leads nowhere, though the chart has the object that seems to be meant.
type BrokenLink struct {
	manifest.Link
	From  manifest.Object
	Meant manifest.Object
	Fault LinkFault
}

// LinkFault is how a link misses the object that is meant.
type LinkFault int

// The faults.
const (
	OtherName LinkFault = iota
	OtherKind
	OtherNamespace
	OtherPort
	// NotRendered has no object that is meant. The link has the name of its own object, so the chart built it.
	NotRendered
)

// BrokenLinks lists those of an object, with the references that its pods can start without.
// A link to something that resembles nothing in the chart is left to the user.
func (e Step) BrokenLinks(from manifest.Object) (broken []BrokenLink) {
	for _, link := range slices.Concat(from.Links(), optionalLinks(from)) {
		if meant, fault, found := e.missedBy(from, link); found {
			broken = append(broken, BrokenLink{link, from, meant, fault})
		}
	}
	return broken
}

func optionalLinks(from manifest.Object) (links []manifest.Link) {
	for _, r := range from.References() {
		if r.Optional {
			links = append(links, manifest.Link{Kind: r.Ref.Kind(), Name: r.Ref.Name(), Field: r.Field})
		}
	}
	return links
}

func (e Step) missedBy(from manifest.Object, link manifest.Link) (meant manifest.Object, fault LinkFault, found bool) {
	namespace := cmp.Or(link.Namespace, e.NamespaceOf(from))
	if strings.HasPrefix(link.Kind, "Cluster") {
		namespace = ""
	}
	isThere := func(o manifest.Object) bool { return mayBeSame(e.NamespaceOf(o), namespace) }
	namesakes := e.named(link.Kind, link.Name)
	if target, exists := lists.First(namesakes, isThere); exists {
		return target, OtherPort, link.Port != "" && !hasPort(target, link.Port)
	}
	if e.isProvided(from, link) {
		return manifest.Object{}, NotRendered, false
	}
	// An alias has the name of the Service that it stands for, in another namespace.
	if len(namesakes) > 0 {
		return namesakes[0], OtherNamespace, !e.isNamed(namesakes[0]) && namesakes[0].Body != from.Body
	}
	for _, kind := range lookAlikeKinds[link.Kind] {
		if other, exists := lists.First(e.named(kind, link.Name), isThere); exists && !e.isNamed(other) {
			return other, OtherKind, true
		}
	}
	meant, found = e.Mistyped(link.Kind, namespace, link.Name)
	if !found && !mayHaveOwnWord(from, link) {
		meant, found = e.Meant(link.Kind, namespace, link.Name)
	}
	if found && meant.Body != from.Body {
		return meant, OtherName, true
	}
	isOwn := !link.Foreign && link.Name == from.Ref.Name() && slices.Contains(ownKinds, link.Kind)
	return manifest.Object{}, NotRendered, isOwn && !e.Backends().operated
}

// mayHaveOwnWord holds where a name with a word more than a rendered one is no mistake.
// The user's Secret is often named after the release, and a StatefulSet of one pod does without its headless Service.
func mayHaveOwnWord(from manifest.Object, link manifest.Link) bool {
	isAlone := from.Ref.Kind() == "StatefulSet" && ReplicasOf(from) < 2
	return link.Foreign && (link.Kind == "Secret" || link.Kind == "Service" && isAlone)
}

// isProvided holds if the target of a link is not rendered, and comes to exist all the same.
func (e Step) isProvided(from manifest.Object, link manifest.Link) bool {
	target := timeline.NewRef(link.Kind, link.Name)
	isTarget := func(live state.Object) bool { return manifest.Short(live.Ref) == target && len(e.Forms(live.Ref)) == 0 }
	return target == "ServiceAccount/default" || slices.ContainsFunc(e.Live, isTarget) || len(e.makersFor(from, target)) > 0
}

// ownKinds has those that a user hardly supplies under a name that the chart builds.
var ownKinds = []string{"Service", "Deployment", "StatefulSet", "DaemonSet", "Role"}

// SeemsOwn reports whether a claim or a ConfigMap that the chart lacks is named after the workload that needs it, so that the chart built the name.
func (e Step) SeemsOwn(need Need) bool {
	isNamedAfter := strings.HasPrefix(need.Ref.Name()+"-", need.User.Ref.Name()+"-")
	return isNamedAfter && (need.Ref.Kind() == ClaimKind || need.Ref.Kind() == "ConfigMap") && !e.Backends().operated
}

// UnboundRoles lists the Roles that no binding names, in a chart that has bindings. A ClusterRole is often for the user to bind.
func (e Step) UnboundRoles() manifest.Manifest {
	bindings := slices.Concat(e.ofKind("RoleBinding"), e.ofKind("ClusterRoleBinding"))
	// One that a binding misses is told with that binding.
	isMeant := func(role manifest.Object) bool {
		return slices.ContainsFunc(bindings, func(binding manifest.Object) bool {
			return slices.ContainsFunc(e.BrokenLinks(binding), func(link BrokenLink) bool { return link.Meant.Ref == role.Ref })
		})
	}
	return lists.Filter(e.Manifest, func(o manifest.Object) bool {
		return o.Ref.Kind() == "Role" && !IsCustom(o) && len(bindings) > 0 && !e.isNamed(o) && !isMeant(o)
	})
}

// lookAlikeKinds gives the kinds among which a chart commonly lets a value choose.
var lookAlikeKinds = map[string][]string{
	"Deployment":         {"StatefulSet", "DaemonSet"},
	"StatefulSet":        {"Deployment", "DaemonSet"},
	"DaemonSet":          {"Deployment", "StatefulSet"},
	"Role":               {"ClusterRole"},
	"ClusterRole":        {"Role"},
	"Issuer":             {"ClusterIssuer"},
	"ClusterIssuer":      {"Issuer"},
	"SecretStore":        {"ClusterSecretStore"},
	"ClusterSecretStore": {"SecretStore"},
}

func hasPort(service manifest.Object, port string) bool {
	typed, isService := manifest.As[corev1.Service](service, "Service")
	if !isService || IsCustom(service) || typed.Spec.Type == corev1.ServiceTypeExternalName {
		return true
	}
	// use-annotation has a load balancer's controller read the backend from the Ingress's annotations.
	return port == "use-annotation" || slices.ContainsFunc(typed.Spec.Ports, func(p corev1.ServicePort) bool {
		return p.Name == port || strconv.Itoa(int(p.Port)) == port
	})
}

// ofKind lists the objects of the chart and its prerequisites that have a kind, in whatever group.
func (e Step) ofKind(kind string) manifest.Manifest {
	return once(e, "by kind", func() map[string]manifest.Manifest {
		index := map[string]manifest.Manifest{}
		for _, objects := range []manifest.Manifest{e.Manifest, e.Supplied} {
			for _, object := range objects {
				index[object.Ref.Kind()] = append(index[object.Ref.Kind()], object)
			}
		}
		return index
	})[kind]
}

func (e Step) named(kind, name string) (found manifest.Manifest) {
	objects := e.ofKind(kind)
	for i := range objects {
		if objects[i].Ref.Name() == name {
			found = append(found, objects[i])
		}
	}
	return found
}

// isNamed reports whether a link or a pod of the chart leads to the object.
func (e Step) isNamed(o manifest.Object) bool {
	type target struct {
		ref       timeline.Ref
		namespace string
	}
	named := once(e, "named", func() map[target]bool {
		named := map[target]bool{}
		for _, from := range e.Manifest {
			// A Service that stands behind a host name, as that of a StatefulSet does, may be meant by a route too.
			for _, link := range lists.Filter(from.Links(), func(l manifest.Link) bool { return !l.Foreign || l.Kind != "Service" }) {
				named[target{timeline.NewRef(link.Kind, link.Name), cmp.Or(link.Namespace, e.NamespaceOf(from))}] = true
			}
			// An account that pods run as is the very one that a binding should name.
			for _, r := range from.References() {
				if r.Ref.Kind() != "ServiceAccount" {
					named[target{r.Ref, e.NamespaceOf(from)}] = true
				}
			}
		}
		return named
	})
	return named[target{manifest.Short(o.Ref), e.NamespaceOf(o)}]
}

// Meant finds the object that a name which leads nowhere stands for. It nearly has that name, and nothing leads to it.
func (e Step) Meant(kind, namespace, name string) (manifest.Object, bool) {
	if other, near := e.Misspelled(kind, namespace, name); near && !e.isNamed(other) {
		return other, true
	}
	return lists.First(e.ofKind(kind), func(other manifest.Object) bool {
		return mayBeSame(e.NamespaceOf(other), namespace) && oneAffixApart(other.Ref.Name(), name) && !e.isNamed(other)
	})
}

// Mistyped finds the object whose name is one slip of the finger away. That is meant, whatever else leads to it.
func (e Step) Mistyped(kind, namespace, name string) (manifest.Object, bool) {
	other, near := e.Misspelled(kind, namespace, name)
	return other, near && oneSlipApart(other.Ref.Name(), name)
}

// oneSlipApart holds for a letter more, another letter, or two that are swapped. Words of a letter or two tell a series apart, as in zone-a.
func oneSlipApart(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	at := 0
	for at < len(a) && a[at] == b[at] {
		at++
	}
	if len(a) < len(b) {
		return a[at:] == b[at+1:]
	}
	word, _, _ := strings.Cut(a[strings.LastIndexByte(a[:at], '-')+1:], "-")
	isSwap := at+1 < len(a) && a[at] == b[at+1] && a[at+1] == b[at] && a[at+2:] == b[at+2:]
	return at < len(a) && len(word) > 2 && (isSwap || a[at+1:] == b[at+1:])
}

// LongerService finds a Service whose name is a host's with more words. A host of one word may well be the user's to supply.
func (e Step) LongerService(namespace, host string) (manifest.Object, bool) {
	return lists.First(e.ofKind("Service"), func(service manifest.Object) bool {
		name := service.Ref.Name()
		return strings.Contains(host, "-") && len(name) > len(host) && e.NamespaceOf(service) == namespace && oneAffixApart(name, host)
	})
}

// oneAffixApart holds if one name is the other with words before it, such as the release's name, or with one word more anywhere.
func oneAffixApart(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	if strings.HasSuffix(b, "-"+a) {
		return true
	}
	words := strings.Split(b, "-")
	for i := range words {
		if strings.Join(slices.Concat(words[:i], words[i+1:]), "-") == a {
			return withoutDigits(a) != withoutDigits(b)
		}
	}
	return false
}
