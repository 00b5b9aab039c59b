package run_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/internal/runner/run"
)

const (
	usersSecret = "{apiVersion: v1, kind: Secret, metadata: {name: precious}}"
	usersClaim  = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: records}}"
	store       = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {volumeClaimTemplates: [{metadata: {name: data}}]}}"
)

var (
	byKubectl    = kubetest.Sender{User: kubetest.Admin, Manager: "kubectl-create"}
	byHelm       = kubetest.Sender{User: kubetest.Admin, Manager: "helm"}
	byKubernetes = kubetest.Sender{User: "system:kube-controller-manager", Manager: "kube-controller-manager"}
)

func named(kind, name string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s}}", kind, name)
}

// cleanUp is a run that has taken its steps, and whose clean-up is still to come.
type cleanUp struct {
	*fixture
	// lease is the inventory as another process would find it.
	lease []byte
}

// execute signs the run's requests, as a batch does.
func (f *fixture) execute(audited bool) *cleanUp {
	f.t.Helper()
	c := &cleanUp{fixture: f}
	if audited {
		f.run.Cluster.AuditNode = kubetest.AuditNode
	}
	f.run.Note = func(inventory run.Inventory) (err error) {
		c.lease, err = json.Marshal(inventory)
		return err
	}
	f.Expect(f.run.Prerender(f.ctx)).To(Succeed())
	f.Expect(f.run.Execute(kube.WithAuthor(f.ctx, f.run.Author()))).To(Succeed())
	time.Sleep(time.Minute)
	return c
}

// reclaim cleans up as the next process does after a kill, and gives what that says.
func (c *cleanUp) reclaim() (told string) {
	c.t.Helper()
	var inventory run.Inventory
	c.Expect(json.Unmarshal(c.lease, &inventory)).To(Succeed())
	inventory.Tell = func(text string) { told += text + "\n" }
	c.Expect(c.withinAMinute(func(ctx context.Context) error { return inventory.Clear(ctx, c.cluster.Client) })).To(Succeed())
	return told
}

// podOf sends as the first pod of a namespace whose name has the prefix, with the user's own tool.
func (f *fixture) podOf(namespace, prefix string) kubetest.Sender {
	for _, name := range f.cluster.Names(namespace, "Pod") {
		if strings.HasPrefix(name, prefix) {
			uid := f.cluster.Get(namespace, "Pod/"+name).GetUID()
			return kubetest.Sender{User: "system:serviceaccount:" + namespace + ":default", Manager: byKubectl.Manager, Pod: uid}
		}
	}
	f.t.Fatalf("namespace %s has no pod %s", namespace, prefix)
	return kubetest.Sender{}
}

func withAndWithoutAuditLog(t *testing.T, scenario string, test func(f *fixture, audited bool)) {
	t.Helper()
	for _, audited := range []bool{true, false} {
		t.Run(fmt.Sprint("audited=", audited), func(t *testing.T) { given(t, scenario, func(f *fixture) { test(f, audited) }) })
	}
}

func TestWhatTheUserPutBesideAKilledRunStaysAndIsNamed(t *testing.T) {
	for _, existed := range []bool{true, false} {
		withAndWithoutAuditLog(t, "namespace: mine, "+installing(settings), func(f *fixture, audited bool) {
			if existed {
				f.cluster.Put("", named("Namespace", "mine"))
			}
			killed := f.execute(audited)
			for _, object := range []string{usersSecret, usersClaim, held} {
				f.cluster.PutAs(byKubectl, "mine", object)
			}
			f.Expect(killed.reclaim()).To(HaveSuffix("made configmaps/held, persistentvolumeclaims/records, secrets/precious\n"))
			f.Expect(f.cluster.Names("mine", "Secret")).To(ConsistOf("precious"))
			f.Expect(f.cluster.Names("mine", "PersistentVolumeClaim")).To(ConsistOf("records"))
			f.Expect(f.field("ConfigMap/held", "metadata", "finalizers")).To(HaveLen(1))
			f.Expect(f.cluster.Names("mine", "ConfigMap")).To(ConsistOf("held", "kube-root-ca.crt"))
			f.Expect(f.cluster.Names("mine", "Pod")).To(BeEmpty())
			f.Expect(f.cluster.Get("", "Namespace/mine").GetLabels()).NotTo(HaveKey(run.Label), "the next run may use it")
		})
	}
}

func TestANamespaceThatStaysIsNotWaitedFor(t *testing.T) {
	given(t, install, func(f *fixture) {
		var told []string
		f.run.Cluster.Existing, f.run.Warn = true, func(text string) { told = append(told, text) }
		f.execute(false)
		f.cluster.PutAs(byKubectl, f.run.Namespace, usersSecret)
		f.Expect(f.run.Close(f.ctx)).To(Succeed())
		f.Expect(f.withinAMinute(f.run.AwaitGone)).To(Succeed())
		f.Expect(f.cluster.Names(f.run.Namespace, "Secret")).To(ConsistOf("precious"))
		f.Expect(told).To(ConsistOf(And(HavePrefix("namespace "+f.run.Namespace+" stays"), HaveSuffix("secrets/precious"))))
	})
}

func TestWhatAppearedInTheClusterMeanwhileStays(t *testing.T) {
	for _, values := range []string{"extra: [" + binding + "]", "refuse: never"} {
		withAndWithoutAuditLog(t, "steps: [{install: {values: {"+values+"}}}]", func(f *fixture, audited bool) {
			killed := f.execute(audited)
			f.cluster.PutAs(byKubectl, "", named("Namespace", "theirs"))
			f.cluster.PutAs(byKubectl, "", named("PersistentVolume", "disk"))
			f.cluster.PutAs(byHelm, "", clusterRole)
			f.Expect(killed.reclaim()).To(ContainSubstring("namespaces/theirs, persistentvolumes/disk"))
			f.Expect(f.cluster.Names("", "Namespace")).To(ConsistOf("default", "kube-system", "theirs"))
			f.Expect(f.cluster.Names("", "PersistentVolume")).To(ConsistOf("disk"))
			f.Expect(f.cluster.Names("", "ClusterRole")).To(ConsistOf("reader"))
			f.Expect(f.cluster.Names("", "ClusterRoleBinding")).To(BeEmpty())
		})
	}
}

func TestWhatTheRunsPodsMadeGoesWhereverItIs(t *testing.T) {
	given(t, installing(binding), func(f *fixture) {
		f.cluster.Put("kube-system", usersSecret)
		killed := f.execute(true)
		pod := f.podOf(f.run.Namespace, "web")
		f.cluster.PutAs(pod, f.run.Namespace, held)
		f.cluster.PutAs(pod, "kube-system", named("Secret", "token"))
		f.cluster.PutAs(pod, "", finalizedRole)
		f.cluster.PutAs(pod, "", named("Namespace", "tenant"))
		f.cluster.PutAs(pod, "tenant", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: agent}}")
		f.cluster.PutAs(f.podOf("tenant", "agent"), "", named("PersistentVolume", "by-a-pod"))
		f.cluster.PutAs(pod, "", "{apiVersion: v1, kind: PersistentVolume, metadata: {name: pvc-1, annotations: {pv.kubernetes.io/provisioned-by: a}}}")

		f.Expect(killed.reclaim()).To(BeEmpty())
		f.Expect(f.cluster.Names("", "Namespace")).To(ConsistOf("default", "kube-system"))
		f.Expect(f.cluster.Names("kube-system", "Secret")).To(ConsistOf("precious"))
		f.Expect(f.cluster.Names("", "ClusterRole")).To(BeEmpty())
		f.Expect(f.cluster.Names("", "PersistentVolume")).To(ConsistOf("pvc-1"), "it is its provisioner's to delete")
	})
}

func TestWhatAPodOfTheUsersMadeStaysThoughItSharesTheRunsAccount(t *testing.T) {
	given(t, "namespace: default, "+install, func(f *fixture) {
		killed := f.execute(true)
		f.cluster.PutAs(byKubectl, "default", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: backup}}")
		f.cluster.PutAs(f.podOf("default", "backup"), "default", usersSecret)
		f.cluster.PutAs(f.podOf("default", "web"), "default", named("Secret", "token"))
		killed.reclaim()
		f.Expect(f.cluster.Names("default", "Secret")).To(ConsistOf("precious"))
		f.Expect(f.cluster.Names("default", "Deployment")).To(ConsistOf("backup"))
	})
}

func TestAnObjectThatTheUserMadeAgainUnderItsNameStays(t *testing.T) {
	for audited, sender := range map[bool]kubetest.Sender{true: byHelm, false: byKubectl} {
		given(t, "namespace: default, "+installing(settings+", "+clusterRole), func(f *fixture) {
			killed := f.execute(audited)
			f.Expect(f.cluster.Client.Typed.CoreV1().ConfigMaps("default").Delete(f.ctx, "settings", metav1.DeleteOptions{})).To(Succeed())
			f.Expect(f.cluster.Client.Typed.RbacV1().ClusterRoles().Delete(f.ctx, "reader", metav1.DeleteOptions{})).To(Succeed())
			f.cluster.PutAs(sender, "default", settings)
			f.cluster.PutAs(sender, "", clusterRole)
			f.Expect(killed.reclaim()).To(And(ContainSubstring("configmaps/settings"), ContainSubstring("/reader")))
			f.Expect(f.cluster.Names("default", "ConfigMap")).To(ContainElement("settings"))
			f.Expect(f.cluster.Names("", "ClusterRole")).To(ConsistOf("reader"))
		})
	}
}

func TestANamespaceThatTheUserMadeAgainUnderItsNameStays(t *testing.T) {
	withAndWithoutAuditLog(t, "namespace: mine, "+install, func(f *fixture, audited bool) {
		killed := f.execute(audited)
		f.deleteNamespace("mine")
		f.cluster.PutAs(byKubectl, "", named("Namespace", "mine"))
		f.Expect(killed.reclaim()).To(HavePrefix("namespace mine stays"))
		f.Expect(f.cluster.Names("", "Namespace")).To(ContainElement("mine"))
	})
}

func TestAnObjectThatAnEngineTookOverDuringTheRunStays(t *testing.T) {
	withAndWithoutAuditLog(t, "steps: [{install: {}}, {hold: {for: 10s}}, {upgrade: {values: {extra: ["+settings+"]}}}]", func(f *fixture, audited bool) {
		f.after(5*time.Second, func() { f.cluster.PutAs(byKubectl, f.run.Namespace, named("ConfigMap", "settings")) })
		f.Expect(f.execute(audited).reclaim()).To(HaveSuffix("configmaps/settings\n"))
		f.Expect(f.field("ConfigMap/settings", "data")).NotTo(BeEmpty())
	})
}

func TestACRDStaysWithTheUsersResourcesAndWhatTheyOwn(t *testing.T) {
	withAndWithoutAuditLog(t, installing(crd+", "+widget), func(f *fixture, audited bool) {
		killed := f.execute(audited)
		f.cluster.PutAs(byKubectl, "default", "{apiVersion: example.com/v1, kind: Widget, metadata: {name: theirs, finalizers: [example.com/operator]}}")
		const owned = "{apiVersion: v1, kind: Secret, metadata: {name: key, ownerReferences: [{apiVersion: example.com/v1, kind: Widget, name: theirs, uid: %s}]}}"
		f.cluster.PutAs(f.podOf(f.run.Namespace, "web"), "default", fmt.Sprintf(owned, f.cluster.Get("default", "Widget/theirs").GetUID()))

		f.Expect(killed.reclaim()).To(And(HavePrefix("CRD widgets.example.com stays"), ContainSubstring("widgets.example.com/theirs in namespace default")))
		f.Expect(f.cluster.Names("", "Widget")).To(ConsistOf("theirs"))
		f.Expect(f.cluster.Get("default", "Widget/theirs").GetFinalizers()).To(HaveLen(1))
		f.Expect(f.cluster.Names("default", "Secret")).To(ConsistOf("key"))
		f.Expect(f.cluster.Names("", "Namespace")).To(ConsistOf("default", "kube-system"))
	})
}

func TestOnlyClaimsFromTheRunsTemplatesGo(t *testing.T) {
	withAndWithoutAuditLog(t, "namespace: default, "+installing(store), func(f *fixture, audited bool) {
		killed := f.execute(audited)
		f.cluster.PutAs(byKubernetes, "default", named("PersistentVolumeClaim", "data-db-0"))
		f.cluster.PutAs(byKubectl, "default", named("PersistentVolumeClaim", "data-db-1"))
		f.cluster.PutAs(byKubernetes, "default", named("PersistentVolumeClaim", "data-other-db-0"))
		killed.reclaim()
		f.Expect(f.cluster.Names("default", "PersistentVolumeClaim")).To(ConsistOf("data-db-1", "data-other-db-0"))
	})
}

func TestAClaimStaysIfTheUsersStatefulSetHasTakenItOver(t *testing.T) {
	withAndWithoutAuditLog(t, "namespace: default, "+installing(store), func(f *fixture, audited bool) {
		killed := f.execute(audited)
		f.cluster.PutAs(byKubernetes, "default", named("PersistentVolumeClaim", "data-db-0"))
		f.Expect(f.cluster.Client.Typed.AppsV1().StatefulSets("default").Delete(f.ctx, "db", metav1.DeleteOptions{})).To(Succeed())
		f.cluster.PutAs(byKubectl, "default", store)
		killed.reclaim()
		f.Expect(f.cluster.Names("default", "PersistentVolumeClaim")).To(ConsistOf("data-db-0"))
	})
}

func TestAVolumeStaysWithTheUsersClaim(t *testing.T) {
	withAndWithoutAuditLog(t, installing(named("PersistentVolume", "bound")+", "+named("PersistentVolume", "free")), func(f *fixture, audited bool) {
		killed := f.execute(audited)
		f.cluster.PutAs(byKubectl, "default", usersClaim)
		const bound = "{apiVersion: v1, kind: PersistentVolume, metadata: {name: bound}, spec: {claimRef: {namespace: default, name: records, uid: %s}}}"
		f.cluster.PutAs(byKubernetes, "", fmt.Sprintf(bound, f.cluster.Get("default", "PersistentVolumeClaim/records").GetUID()))
		f.Expect(killed.reclaim()).To(HavePrefix("volume bound stays"))
		f.Expect(f.cluster.Names("", "PersistentVolume")).To(ConsistOf("bound"))
	})
}

func TestWhatAnAddOnPutsInEveryNamespaceKeepsNone(t *testing.T) {
	for manager, left := range map[string]int{"mesh": 2, "kubectl-create": 3} {
		given(t, install, func(f *fixture) {
			sender := kubetest.Sender{Manager: manager}
			f.cluster.PutAs(sender, "default", named("ConfigMap", "mesh-root"))
			time.Sleep(time.Hour)
			f.after(time.Second, func() { f.cluster.PutAs(sender, f.run.Namespace, named("ConfigMap", "mesh-root")) })
			f.execute(false).reclaim()
			f.Expect(f.cluster.Names("", "Namespace")).To(HaveLen(left), manager)
		})
	}
}

func TestANamedNamespaceThatCannotBeSeenWholeStays(t *testing.T) {
	given(t, "namespace: mine, "+install, func(f *fixture) {
		killed := f.execute(false)
		f.refuse("list", "limitranges", apierrors.NewForbidden(schema.GroupResource{}, "", errFault))
		f.Expect(killed.reclaim()).To(And(HavePrefix("namespace mine stays"), ContainSubstring("limitranges")))
		f.Expect(f.cluster.Names("", "Namespace")).To(ContainElement("mine"))
		f.Expect(f.cluster.Names("mine", "Deployment")).To(BeEmpty())
	})
}

func TestARunThatWouldTakeOverWhatANamespaceHasIsRefused(t *testing.T) {
	for there, want := range map[string]string{
		named("ConfigMap", "settings"): "has ConfigMap/settings already",
		"{apiVersion: v1, kind: Secret, metadata: {name: revision, labels: {owner: helm, name: app}}}": "has a release app already",
	} {
		given(t, "namespace: default, "+installing(settings), func(f *fixture) {
			f.cluster.Put("default", there)
			f.Expect(f.failure()).To(MatchError(ContainSubstring(want)))
			f.Expect(f.engine.Calls()).To(BeEmpty())
		})
	}
}

func TestFluxGetsNoChartOfUnknownObjectsInANamespaceOfTheUsers(t *testing.T) {
	given(t, "namespace: default, steps: [{install: {values: {refuse: never}}}]", func(f *fixture) {
		f.run.EngineID = engine.ID{Family: engine.Flux}
		f.Expect(f.failure()).To(BeAssignableToTypeOf(engine.SkipError("")))
	})
}

func TestAnEngineCannotWriteWhatWasThereBefore(t *testing.T) {
	given(t, "namespace: default, "+install, func(f *fixture) {
		f.cluster.Put("default", usersSecret)
		f.execute(true)
		client, err := kube.New(kube.ForEngine(kube.WithAuthor(f.ctx, f.run.Author()), f.cluster.Client.Config()))
		f.Expect(err).NotTo(HaveOccurred())
		f.Expect(client.Typed.CoreV1().Secrets("default").Delete(f.ctx, "precious", metav1.DeleteOptions{})).To(MatchError(kube.ErrSpared))
		f.Expect(client.Typed.AppsV1().Deployments("default").Delete(f.ctx, "web", metav1.DeleteOptions{})).To(Succeed())
		f.Expect(f.cluster.Names("default", "Secret")).To(ConsistOf("precious"))
	})
}

func TestTheFinalizersInANamespaceThatTheUserIsDeletingStay(t *testing.T) {
	given(t, "namespace: mine, "+install, func(f *fixture) {
		f.cluster.Put("", named("Namespace", "mine"))
		f.cluster.Put("mine", held)
		f.deleteNamespace("mine")
		f.Expect(f.failure()).To(MatchError(ContainSubstring("example.com/keep")))
		f.Expect(f.cluster.Names("mine", "ConfigMap")).To(ConsistOf("held"))
	})
}

func TestNoPlaceholderOverwritesTheUsersSecret(t *testing.T) {
	const values = "web: {secret: precious, annotations: {kubetest/ready-after: ConfigMap/go}}, hook: {at: pre-install}, extra: [" + mayWrite + "]"
	given(t, "namespace: default, standIn: true, steps: [{install: {values: {"+values+"}}}]", func(f *fixture) {
		f.cluster.Put("default", "{apiVersion: v1, kind: Secret, metadata: {name: precious}, data: {password: bWluZQ==}}")
		f.putAfter(2*time.Second, letGo)
		f.steps()
		f.Expect(f.field("Secret/precious", "data", "password")).To(Equal("bWluZQ=="))
	})
}
