package waits_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

func forbidden(account, scope string) string {
	return `pods is forbidden: User "system:serviceaccount:run:` + account + `" cannot list resource "pods" in API group "" ` + scope
}

func TestAForbiddenRequestNamesWhatToGrant(t *testing.T) {
	g := NewWithT(t)
	const account = `{apiVersion: v1, kind: ServiceAccount, metadata: {name: reader}}`
	g.Expect(install(t, "").initSays(forbidden("default", "")).causes()).To(only("init-forbidden", "may not list pods", "add a ServiceAccount, a Role"))
	g.Expect(install(t, "", account).initSays(forbidden("default", "")).causes()).To(only("init-forbidden", "set serviceAccountName: reader"))
	g.Expect(install(t, "").crashesWith(forbidden("reader", "at the cluster scope")).causes()).To(only("container-forbidden", "a ClusterRoleBinding"))
	g.Expect(install(t, "").crashesWith("403 Forbidden").causes()).To(only("container-crashing"))
}

const binding = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b}, subjects: [{kind: ServiceAccount, name: default}]}`

func TestASilentRequestIsForbiddenIfNothingBindsItsAccount(t *testing.T) {
	g := NewWithT(t)
	waits := script("until kubectl get secret token >/dev/null 2>&1; do sleep 1; done")
	g.Expect(install(t, waits).initSays("").causes()).To(only("init-forbidden", "about secret/token"))
	g.Expect(install(t, waits, binding).initSays("").causes()).To(only("init-blocked"))
}

func TestAPeersRefusalIsToldApart(t *testing.T) {
	for log, want := range map[string]string{
		`FATAL:  password authentication failed for user "app"`: "the user or the password is wrong",
		"WRONGPASS invalid username-password pair":              "the user or the password is wrong",
		"530 NOT_ALLOWED - vhost order not found":               "refuses it the virtual host",
		refused: "to port 8080 of Deployment/db",
	} {
		g := NewWithT(t)
		g.Expect(install(t, "").initSays(log).causes()).To(only("init-refused", want), log)
		g.Expect(install(t, "").crashesWith(log).causes()).To(only("container-refused", want), log)
	}
	g := NewWithT(t)
	g.Expect(install(t, "").initSays("connect ECONNREFUSED ::1:5432").causes()).To(only("init-refused", "its own pod"))
	g.Expect(install(t, "").initSays("Connection refused").causes()).To(only("init-refused", "nothing listens on that port"))
	g.Expect(install(t, "").runsAndSays("Access denied for user 'root'").causes()).To(only("probe-failing"), "it may be the server")
	client := install(t, `containers: [{name: app, env: [{name: DB_HOST, value: db}]}]`)
	g.Expect(client.runsAndSays("Access denied for user 'root'").causes()).To(only("container-refused"))
}

func TestOnlyAnAddressThatNothingHasIsDead(t *testing.T) {
	for log, want := range map[string]string{
		"Could not connect to Redis at 10.96.0.99:6379: Connection timed out": "init-dead-address",
		"Error: connect ETIMEDOUT 10.96.0.99:6379":                            "init-dead-address",
		"dial tcp 10.96.0.7:5432: i/o timeout":                                "init-blocked",
		"dial tcp 10.244.0.5:5432: i/o timeout":                               "init-blocked",
		"dial tcp 10.244.0.9:5432: i/o timeout":                               "init-blocked",
	} {
		c := install(t, "").initSays(log)
		c.Unassigned = slices.DeleteFunc(facts.Of(c.Evidence).SilentAddresses(), func(ip string) bool { return ip == "10.96.0.7" })
		NewWithT(t).Expect(c.causes()).To(only(want), log)
	}
}

func TestAMissingHostIsComparedWithTheChartsServices(t *testing.T) {
	g := NewWithT(t)
	g.Expect(install(t, "").initSays("bad address 'postgres'").causes()).To(ConsistOf(HaveField("Objects", HaveLen(1))))
	g.Expect(install(t, "").initSays("bad address 'db.default.svc'").causes()).To(only("init-no-such-host", "another namespace"))

	prefixed := install(t, "").initSays("bad address 'redis'")
	prefixed.Live = append(prefixed.Live, state.Object{Ref: "Service/shop-redis", Service: &state.Service{}})
	g.Expect(prefixed.causes()).To(only("init-no-such-host", "Service/shop-redis has a longer name"))

	later := install(t, "").initSays("bad address 'db'")
	later.Deleted("Service/db")
	g.Expect(later.causes()).To(ContainElement(finding("init-no-such-host", "has not been created")))
}

func TestAMainContainersComplaintMayBeIncidental(t *testing.T) {
	g := NewWithT(t)
	const external = "lookup updates.example.com: no such host"
	g.Expect(install(t, "").runsAndSays(external).causes()).To(only("probe-failing"))
	g.Expect(install(t, "").crashesWith(external).causes()).To(only("container-no-such-host"))
	killed := install(t, "").unready("Deployment/app", state.Container{Name: "app", Exit: &state.Exit{Code: 137, Reason: "OOMKilled"}}, external)
	g.Expect(killed.causes()).NotTo(ContainElement(finding("container-no-such-host")))

	restarted := install(t, "").unready("Deployment/app", state.Container{Name: "app", Running: true, Exit: &state.Exit{Code: 1}}, external)
	restarted.Logged("Pod/app-1", "app", "starting")
	g.Expect(restarted.causes()).To(only("container-no-such-host"))
}

func TestAnInitContainerThatNeverGivesUpNeedsADeadline(t *testing.T) {
	g := NewWithT(t)
	c := install(t, "").initSays("working")
	g.Expect(c.Findings("init-no-deadline")).To(HaveLen(1))
	g.Expect(c.With("Deployment/app", func(o *state.Object) { o.Deadline = 60 }).Findings("init-no-deadline")).To(BeEmpty())
}
