package pods_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

const readsPassword = `env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: password}}}, {name: B, valueFrom: {secretKeyRef: {name: db, key: extra, optional: true}}}],`

func secret(annotations, data string) string {
	return "---\n{apiVersion: v1, kind: Secret, metadata: {name: db, annotations: {" + annotations + "}}, stringData: {" + data + "}}\n"
}

func keys(names ...string) func(*state.Object) { return func(o *state.Object) { o.Keys = names } }

func lacksPassword(container string) state.Container {
	return state.Container{Name: container, Blocked: "CreateContainerConfigError", Message: "couldn't find key password in Secret ns/db"}
}

func TestMissingKey(t *testing.T) {
	g := NewWithT(t)
	having := func(names ...string) *analysistest.Builder {
		return installed(t, secret("", "")+deployment("", "", readsPassword)).With("Secret/db", keys(names...)).UnreadyPod(app, lacksPassword("app"))
	}
	g.Expect(stuck(having("host", "pass"))).To(only("missing-key", "Deployment/app", "the key password of Secret/db", "only the keys pass and host"))
	g.Expect(stuck(having())).To(only("missing-key", "Secret/db is empty"))
	g.Expect(stuck(having("password"))).To(only("unexplained"), "the key has come since, and the other is optional")

	unrecorded := installed(t, deployment("", "", readsPassword)).UnreadyPod(app, lacksPassword("app"))
	g.Expect(stuck(unrecorded)).To(only("missing-key", "the key password of Secret/db"))
}

func TestMissingKeyOfAVolume(t *testing.T) {
	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}\n"
	b := installed(t, settings+deployment("", "volumes: [{name: v, configMap: {name: settings, items: [{key: app.yml, path: a}]}}],", "")).
		With("ConfigMap/settings", keys("app.yaml")).UnreadyPod(app, state.Container{Name: "app"})
	NewWithT(t).Expect(b.Findings("missing-key")).To(BeEmpty(), "the kubelet has not complained")
	b.Warned(appPod, "", "FailedMount", `MountVolume.SetUp failed for volume "v" : configmap references non-existent config key: app.yml`)
	NewWithT(t).Expect(stuck(b)).To(only("missing-key", "the key app.yml of ConfigMap/settings", "only the key app.yaml"))
}

func TestMissingKeyThatTheUpgradeAdds(t *testing.T) {
	g := NewWithT(t)
	upgrade := func(rendered string) *analysistest.Builder {
		return analysistest.Step(t, result.Upgrade, rendered).Previously(secret("", "pass: x")).With("Secret/db", keys("pass"))
	}
	early := upgrade(secret("", "password: x")+hookJob("pre-upgrade", readsPassword)).Created(hook).UnreadyPod(hook, lacksPassword("migrate"))
	g.Expect(early.Findings("missing-key")).To(And(only("missing-key", "only after the hook"), fix("its own copy")))

	installOnly := upgrade(secret("helm.sh/hook: pre-install", "password: x")+deployment("", "", readsPassword)).Created(app).UnreadyPod(app, lacksPassword("app"))
	g.Expect(installOnly.Findings("missing-key")).To(only("missing-key", "pre-install hook, which this step does not run"))

	underWay := upgrade(secret("", "password: x")+deployment("", "", readsPassword)).Created(app).UnreadyPod(app, lacksPassword("app"))
	g.Expect(underWay.Findings("missing-key")).To(BeEmpty())
	g.Expect(underWay.Claims(result.Stuck, "").Findings("missing-key")).To(only("missing-key", "the object in the cluster does not"))
}

func TestMissingKeyThatAStandInDidNotWrite(t *testing.T) {
	const mayWrite = `---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: writer}
roleRef: {kind: ClusterRole, name: edit}
subjects: [{kind: ServiceAccount, name: default}]
`
	standingIn := func(rights string) []result.Finding {
		b := installed(t, secret("", "")+hookJob("pre-install", "args: [db],")+rights+deployment("", "", readsPassword)).Created(hook).UnreadyPod(app, lacksPassword("app"))
		b.StandIn = true
		return b.Findings("missing-key")
	}
	NewWithT(t).Expect(standingIn(mayWrite)).To(severity(result.Inconclusive))
	NewWithT(t).Expect(standingIn("")).To(severity(result.Error))
}
