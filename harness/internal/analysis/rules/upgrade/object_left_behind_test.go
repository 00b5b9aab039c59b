package upgrade_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const preInstall = "helm.sh/hook: pre-install"

func TestObjectLeftBehind(t *testing.T) {
	g := NewWithT(t)
	b := uninstall(t, object("ConfigMap/kept", keep, ""), object("ConfigMap/plain", "", ""), withPod("Job/smoke", "helm.sh/hook: test", "")).
		Created("Job/smoke").Claims(result.Succeeded, "")
	kept := finding(result.Info, "as the chart asks", "ConfigMap/kept")
	g.Expect(b.Findings("object-left-behind")).To(ConsistOf(kept, finding(result.Warning, "in place", "ConfigMap/plain")))
	g.Expect(b.Deleted("ConfigMap/plain").Findings("object-left-behind")).To(ConsistOf(kept))
}

// advisedToDelete lists the hooks of an uninstalled chart whose fix is a delete policy.
func advisedToDelete(t *testing.T, objects ...string) (advised []timeline.Ref) {
	b := uninstall(t, objects...)
	b.Created(facts.Of(b.Evidence).Where(b.Order.IsHook).Refs()...).Claims(result.Succeeded, "")
	for _, f := range b.Findings("object-left-behind") {
		if strings.Contains(f.Fix, "hook-succeeded") {
			advised = append(advised, f.Objects...)
		}
	}
	return advised
}

func TestADeletePolicyIsAdvisedOnlyForWhatNothingNeedsLater(t *testing.T) {
	const usesSecret = "containers: [{envFrom: [{secretRef: {name: setup}}]}]"
	hooks := []string{
		withPod("Job/migrate", preInstall, "serviceAccountName: setup, "+usesSecret), object("Secret/setup", preInstall, ""),
		object("ServiceAccount/setup", preInstall, ""), object("Role/setup", preInstall, ""),
		object("RoleBinding/setup", preInstall, "roleRef: {kind: Role, name: setup}, subjects: [{kind: ServiceAccount, name: setup}]"),
	}
	all := []timeline.Ref{"Job/migrate", "Secret/setup", "ServiceAccount/setup", "Role/setup", "RoleBinding/setup"}
	secret := all[1:2]
	for name, test := range map[string]struct {
		other  string
		needed []timeline.Ref
	}{
		"only the name is shared":   {withPod("StatefulSet/setup", "", "containers: [{name: setup}], volumes: [{name: secret, configMap: {name: setup}}]"), nil},
		"a workload's environment":  {withPod("Deployment/app", "", usesSecret), secret},
		"a workload's account":      {withPod("Deployment/app", "", "serviceAccountName: setup"), all[2:]},
		"an optional volume":        {withPod("Deployment/app", "", "volumes: [{name: v, secret: {secretName: setup, optional: true}}]"), secret},
		"an image pull":             {withPod("Deployment/app", "", "imagePullSecrets: [{name: setup}]"), secret},
		"an account's image pull":   {object("ServiceAccount/app", "", "imagePullSecrets: [{name: setup}]"), secret},
		"an Ingress's certificate":  {object("Ingress/app", "", "spec: {tls: [{secretName: setup}]}"), secret},
		"a later hook":              {withPod("Job/after", "helm.sh/hook: pre-upgrade, "+keep, usesSecret), secret},
		"a test":                    {withPod("Job/smoke", "helm.sh/hook: test", usesSecret), secret},
		"another binding":           {object("RoleBinding/app", "", "roleRef: {kind: Role, name: setup}"), all[3:4]},
		"a wait for the Job":        {withPod("Deployment/app", "", "initContainers: [{args: [wait, job/migrate]}]"), all[:1]},
		"a custom resource":         {object("Backup/nightly", "", "spec: {credentials: {kind: Secret, name: setup}}"), secret},
		"a claim holds data":        {object("PersistentVolumeClaim/data", preInstall, ""), nil},
		"a Secret that no pod uses": {object("Secret/admin", preInstall, ""), nil},
	} {
		want := slices.DeleteFunc(slices.Clone(all), func(ref timeline.Ref) bool { return slices.Contains(test.needed, ref) })
		NewWithT(t).Expect(advisedToDelete(t, append(hooks, test.other)...)).To(ConsistOf(want), name)
	}
}

func TestAHookThatLeftTheChartMayStillBeInUse(t *testing.T) {
	app := withPod("Deployment/app", "", "containers: [{envFrom: [{secretRef: {name: db}}]}]")
	b := createdEarlier(upgrade(t, chart(app, object("Secret/db", preInstall, "")), app), "Secret/db").Claims(result.Succeeded, "")
	NewWithT(t).Expect(b.Findings("object-left-behind")).To(ConsistOf(And(finding(result.Info, "for Deployment/app", "Secret/db"), fix("Do not give it a delete policy"))))
}

func TestAHookWhosePodsOutliveTheReleaseIsAWarning(t *testing.T) {
	b := uninstall(t, withPod("Deployment/db", preInstall, "")).Created("Deployment/db").Claims(result.Succeeded, "")
	NewWithT(t).Expect(b.Findings("object-left-behind")).To(ConsistOf(And(finding(result.Warning, "go on running", "Deployment/db"), fix("ordinary resource"))))
}
