package facts

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

func parseDocuments(t *testing.T, documents ...string) manifest.Manifest {
	t.Helper()
	objects, err := manifest.Parse(strings.Join(documents, "\n---\n"), "")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return objects
}

func rbacObject(kind, metadata, rest string) string {
	return fmt.Sprintf("{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {%s}, %s}", kind, metadata, rest)
}

func TestWhoMayWriteASecret(t *testing.T) {
	const (
		pod     = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {serviceAccountName: app}}"
		account = "kind: ServiceAccount, name: app"
		rule    = `apiGroups: [""], resources: [secrets], verbs: [patch]`
	)
	role := func(rule string) string { return rbacObject("Role", "name: r", "rules: [{"+rule+"}]") }
	bind := func(kind, metadata, role, subject string) string {
		return rbacObject(kind, "name: b, "+metadata, "roleRef: {"+role+"}, subjects: [{"+subject+"}]")
	}
	to := func(subject string) string { return bind("RoleBinding", "", "kind: Role, name: r", subject) }
	toCluster := func(name string) string { return bind("RoleBinding", "", "kind: ClusterRole, name: "+name, account) }
	gathers := rbacObject("ClusterRole", "name: all, labels: {part: a}",
		"aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: a}}]}")
	part := func(label string) string {
		return rbacObject("ClusterRole", "name: part, labels: {part: "+label+"}", "rules: [{"+rule+"}]")
	}
	const edit, here = "kind: ClusterRole, name: edit", account + ", namespace: home"
	for name, c := range map[string]struct {
		objects     []string
		pod, anyone bool
	}{
		"its account":              {[]string{role(rule), to(account)}, true, true},
		"wildcards":                {[]string{role(`apiGroups: ["*"], resources: ["*"], verbs: ["*"]`), to(account)}, true, true},
		"another verb":             {[]string{role(`apiGroups: [""], resources: [secrets], verbs: [get]`), to(account)}, false, false},
		"another API group":        {[]string{role(`apiGroups: [apps], resources: ["*"], verbs: ["*"]`), to(account)}, false, false},
		"that name":                {[]string{role(rule + ", resourceNames: [tls]"), to(account)}, true, true},
		"another name":             {[]string{role(rule + ", resourceNames: [db]"), to(account)}, false, false},
		"no binding":               {[]string{role(rule)}, false, true},
		"a namesake elsewhere":     {[]string{role(rule), to(account + ", namespace: other")}, false, true},
		"its user":                 {[]string{role(rule), to("kind: User, name: 'system:serviceaccount:home:app'")}, true, true},
		"a person":                 {[]string{role(rule), to("kind: User, name: app")}, false, true},
		"its namespace's group":    {[]string{role(rule), to("kind: Group, name: 'system:serviceaccounts:home'")}, true, true},
		"another's group":          {[]string{role(rule), to("kind: Group, name: 'system:serviceaccounts:other'")}, false, true},
		"everyone":                 {[]string{role(rule), to("kind: Group, name: 'system:authenticated'")}, true, true},
		"a built-in role":          {[]string{toCluster("edit")}, true, true},
		"a built-in reader":        {[]string{toCluster("view")}, false, false},
		"a binding elsewhere":      {[]string{bind("RoleBinding", "namespace: other", edit, here)}, false, false},
		"a binding of the cluster": {[]string{bind("ClusterRoleBinding", "namespace: other", edit, here)}, true, true},
		"an aggregated role":       {[]string{gathers, part("a"), toCluster("all")}, true, true},
		"a role not aggregated":    {[]string{gathers, part("b"), toCluster("all")}, false, true},
	} {
		objects := parseDocuments(t, append(c.objects, pod)...)
		grants, request := grantsAmong("home", objects), Writing("Secret/tls", "home", "update", "patch")
		NewWithT(t).Expect(grants.Allow(objects[len(objects)-1], request)).To(Equal(c.pod), name)
		NewWithT(t).Expect(grants.AllowAnyone(request)).To(Equal(c.anyone), name)
	}
}

func TestABindingToAGroupIsUsedByEveryPod(t *testing.T) {
	objects := parseDocuments(t, rbacObject("RoleBinding", "name: b", "subjects: [{kind: Group, name: 'system:serviceaccounts'}]"),
		"{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c}]}}")
	NewWithT(t).Expect(Of(Evidence{Manifest: objects}).Dependents(objects[:1]).Of(objects[0])).To(Equal(objects[1:]))
}
