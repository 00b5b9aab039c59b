package facts

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Grants says who may do what, by the roles and bindings among some objects.
// An empty namespace is one that is not known, and may be any.
type Grants struct {
	home  string
	roles map[timeline.Ref][]*role
	// byAccount holds the bindings by the name of each account that they name, or by "" if they name a group of accounts.
	byAccount map[string][]boundAccounts
	byRole    map[timeline.Ref][]Binding
}

// Binding is a RoleBinding or a ClusterRoleBinding.
type Binding struct {
	manifest.Object
	// Role is empty if it is not among the objects, as a built-in one is not.
	Role manifest.Object

	// namespace is where it holds. It is empty for a ClusterRoleBinding.
	namespace string
	rules     []rbacv1.PolicyRule
}

// boundAccounts is a binding, with the namespace of the accounts that one of its subjects stands for.
type boundAccounts struct {
	Binding
	accountsIn string
}

type role struct {
	manifest.Object
	rbacv1.ClusterRole
	namespace string
}

// Request is something to ask of the API server. It is allowed if any of its verbs is, on any of its resources.
type Request struct {
	Verbs []string
	// Resources are written as for kubectl: pods, deployments.apps.
	Resources []string
	// Namespace and Name are empty if any will do.
	Namespace, Name string
}

// Writing is the request to write a Secret or a ConfigMap.
func Writing(target timeline.Ref, namespace string, verbs ...string) Request {
	return Request{Verbs: verbs, Resources: []string{strings.ToLower(target.Kind()) + "s"}, Namespace: namespace, Name: target.Name()}
}

// Grants indexes the roles and bindings of the chart and its prerequisites.
func (e Step) Grants() *Grants {
	return once(e, "grants", func() *Grants { return grantsAmong(e.Home(), slices.Concat(e.Manifest, e.Supplied)) })
}

func grantsAmong(home string, objects manifest.Manifest) *Grants {
	g := &Grants{
		home: home, roles: map[timeline.Ref][]*role{},
		byAccount: map[string][]boundAccounts{}, byRole: map[timeline.Ref][]Binding{},
	}
	for _, object := range objects {
		if typed, isRole := manifest.As[rbacv1.ClusterRole](object, "Role", "ClusterRole"); isRole && !IsCustom(object) {
			ref := manifest.Short(object.Ref)
			g.roles[ref] = append(g.roles[ref], &role{object, typed, g.scopeOf(object)})
		}
	}
	for _, object := range objects {
		if typed, isBinding := asBinding(object); isBinding && !IsCustom(object) {
			g.bind(object, typed)
		}
	}
	return g
}

func asBinding(o manifest.Object) (rbacv1.RoleBinding, bool) {
	return manifest.As[rbacv1.RoleBinding](o, "RoleBinding", "ClusterRoleBinding")
}

// scopeOf is the namespace in which a role, a binding or an account holds.
func (g *Grants) scopeOf(o manifest.Object) string {
	if strings.HasPrefix(o.Ref.Kind(), "ClusterRole") {
		return ""
	}
	return namespaceOr(o, g.home)
}

func (g *Grants) bind(object manifest.Object, typed rbacv1.RoleBinding) {
	binding := Binding{Object: object, namespace: g.scopeOf(object)}
	roleRef := timeline.NewRef(typed.RoleRef.Kind, typed.RoleRef.Name)
	bound := builtInRole(roleRef)
	if at := slices.IndexFunc(g.roles[roleRef], func(r *role) bool { return mayBeSame(r.namespace, binding.namespace) }); at >= 0 {
		bound = g.roles[roleRef][at]
	}
	binding.Role, binding.rules = bound.Object, g.rulesOf(bound, map[*role]bool{})
	for _, subject := range typed.Subjects {
		if namespace, name, isAccount := accountsOf(subject, binding.namespace); isAccount {
			g.byAccount[name] = append(g.byAccount[name], boundAccounts{binding, namespace})
		}
	}
	g.byRole[roleRef] = append(g.byRole[roleRef], binding)
}

// accountsOf gives the ServiceAccounts that a subject stands for. An empty name or namespace stands for all.
func accountsOf(subject rbacv1.Subject, bindingNamespace string) (namespace, name string, isAccount bool) {
	switch subject.Kind {
	case rbacv1.ServiceAccountKind:
		return cmp.Or(subject.Namespace, bindingNamespace), subject.Name, subject.Name != ""
	case rbacv1.UserKind:
		if account, isAccount := strings.CutPrefix(subject.Name, "system:serviceaccount:"); isAccount {
			return strings.Cut(account, ":")
		}
	case rbacv1.GroupKind:
		if namespace, isAccount := strings.CutPrefix(subject.Name, "system:serviceaccounts:"); isAccount {
			return namespace, "", true
		}
		return "", "", subject.Name == "system:serviceaccounts" || subject.Name == "system:authenticated"
	}
	return "", "", false
}

// builtInRole gives those of Kubernetes' own roles that may write. Any other allows nothing that is known.
func builtInRole(ref timeline.Ref) *role {
	all := []string{"*"}
	builtIn := new(role)
	switch ref {
	case "ClusterRole/cluster-admin":
		builtIn.Rules = []rbacv1.PolicyRule{{Verbs: all, APIGroups: all, Resources: all}}
	case "ClusterRole/admin", "ClusterRole/edit":
		builtIn.Rules = []rbacv1.PolicyRule{{Verbs: all, APIGroups: []string{"", "apps", "batch"}, Resources: all}}
	}
	return builtIn
}

// rulesOf adds to a role's rules those of the ClusterRoles that it aggregates. Roles may aggregate each other.
func (g *Grants) rulesOf(r *role, seen map[*role]bool) []rbacv1.PolicyRule {
	if seen[r] = true; r.AggregationRule == nil {
		return r.Rules
	}
	rules := slices.Clone(r.Rules)
	for _, written := range r.AggregationRule.ClusterRoleSelectors {
		selector, err := metav1.LabelSelectorAsSelector(&written)
		if err != nil {
			continue // the API server refuses the role
		}
		for ref, parts := range g.roles {
			if part := parts[0]; ref.Kind() == "ClusterRole" && !seen[part] && selector.Matches(labels.Set(part.Labels)) {
				rules = append(rules, g.rulesOf(part, seen)...)
			}
		}
	}
	return rules
}

// AccountOf is the name of the ServiceAccount that an object's pods run as.
func AccountOf(o manifest.Object) string { return cmp.Or(o.Account, "default") }

// Of lists the bindings that apply to an object's pods: those that name their account, and then those that name a group of it.
func (g *Grants) Of(user manifest.Object) []Binding {
	return slices.Concat(g.naming(AccountOf(user), g.scopeOf(user)), g.naming("", g.scopeOf(user)))
}

// Naming lists the bindings that name a role, or a ServiceAccount of the namespace of beside.
func (g *Grants) Naming(named timeline.Ref, beside manifest.Object) []Binding {
	if named.Kind() == rbacv1.ServiceAccountKind {
		return g.naming(named.Name(), g.scopeOf(beside))
	}
	isElsewhere := func(b Binding) bool { return !mayBeSame(b.namespace, g.scopeOf(beside)) }
	return slices.DeleteFunc(slices.Clone(g.byRole[manifest.Short(named)]), isElsewhere)
}

func (g *Grants) naming(account, namespace string) (bindings []Binding) {
	for _, bound := range g.byAccount[account] {
		if mayBeSame(bound.accountsIn, namespace) {
			bindings = append(bindings, bound.Binding)
		}
	}
	return bindings
}

// Allow reports whether an object's pods may make the request.
func (g *Grants) Allow(user manifest.Object, r Request) bool {
	return slices.ContainsFunc(g.Of(user), r.isAllowedBy)
}

// AllowAnyone reports whether some program may make the request. A role with no binding counts, since its user may bind it.
func (g *Grants) AllowAnyone(r Request) bool {
	for ref, roles := range g.roles {
		allows := func(one *role) bool { return r.isAllowedBy(Binding{namespace: one.namespace, rules: one.Rules}) }
		if len(g.byRole[ref]) == 0 && slices.ContainsFunc(roles, allows) {
			return true
		}
	}
	for _, bindings := range g.byRole {
		if slices.ContainsFunc(bindings, r.isAllowedBy) {
			return true
		}
	}
	return false
}

func (r Request) isAllowedBy(b Binding) bool {
	return mayBeSame(b.namespace, r.Namespace) && slices.ContainsFunc(b.rules, r.isCoveredBy)
}

func (r Request) isCoveredBy(rule rbacv1.PolicyRule) bool {
	names := rule.ResourceNames
	if r.Name != "" {
		names = []string{r.Name}
	}
	for _, written := range r.Resources {
		resource := schema.ParseGroupResource(written)
		for _, verb := range r.Verbs {
			asked := rbacv1.PolicyRule{
				Verbs: []string{verb}, APIGroups: []string{resource.Group}, Resources: []string{resource.Resource}, ResourceNames: names,
			}
			if covers, _ := validation.Covers([]rbacv1.PolicyRule{rule}, []rbacv1.PolicyRule{asked}); covers {
				return true
			}
		}
	}
	return false
}

// IsBinding reports whether an object is a RoleBinding or a ClusterRoleBinding.
func IsBinding(ref timeline.Ref) bool {
	return ref.Kind() == "RoleBinding" || ref.Kind() == "ClusterRoleBinding"
}

// MayBeBound is false only if every binding of the cluster is known, and none applies to an object's pods.
func (e Step) MayBeBound(user manifest.Object) bool {
	isUnknown := func(o state.Object) bool { return IsBinding(o.Ref) && len(e.Forms(o.Ref)) == 0 }
	return e.ExternalWriters || e.Record != nil || len(e.Grants().Of(user)) > 0 || slices.ContainsFunc(e.Live, isUnknown)
}

// IdleAccount is an ordinary ServiceAccount of the chart that no pod runs as.
func (e Step) IdleAccount() (manifest.Object, bool) {
	account := once(e, "idle account", func() manifest.Object {
		idle, _ := lists.First(e.Manifest, func(o manifest.Object) bool {
			isOwn := o.Ref.Kind() == rbacv1.ServiceAccountKind && o.Ref.Name() != "default"
			return isOwn && e.Order.IsOrdinary(o) && len(e.Users(o.Ref)) == 0
		})
		return idle
	})
	return account, account.Ref != ""
}
