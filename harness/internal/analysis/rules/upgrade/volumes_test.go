package upgrade_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	data    timeline.Ref = "PersistentVolumeClaim/data"
	newData timeline.Ref = "PersistentVolumeClaim/app-data"
)

func storedApp(claim timeline.Ref, annotations, fields string) string {
	return chart(object(claim, annotations, fields), withPod("Deployment/app", "",
		"containers: [{volumeMounts: [{name: v, mountPath: /data}]}], volumes: [{name: v, persistentVolumeClaim: {claimName: "+claim.Name()+"}}]"))
}

func store(name, template, path string) string {
	return object(timeline.NewRef("StatefulSet", name), "", fmt.Sprintf(
		"spec: {volumeClaimTemplates: [{metadata: {name: %[1]s}}], template: {spec: {containers: [{volumeMounts: [{name: %[1]s, mountPath: %[2]s}]}]}}}", template, path))
}

func TestClaimDeleted(t *testing.T) {
	g := NewWithT(t)
	b := upgrade(t, storedApp(data, "", ""), storedApp(newData, "", "")).Created(newData)
	g.Expect(b.Findings("claim-deleted")).To(BeEmpty(), "it is still there")

	renamed := finding(result.Warning, "deletes PersistentVolumeClaim/data ", data, newData, "Deployment/app")
	b.With(data, terminating("kubernetes.io/pvc-protection")).Claims(result.Succeeded, "")
	g.Expect(b.Findings()).To(ConsistOf(And(renamed, HaveField("Evidence", ContainElement(ContainSubstring("is terminating"))))))
	g.Expect(b.Deleted(data).Findings()).To(ConsistOf(renamed))
	b.Action = result.Rollback
	g.Expect(b.Findings("claim-deleted")).To(BeEmpty())

	removed := upgrade(t, storedApp(data, "", ""), object("ConfigMap/rest", "", "")).Deleted(data)
	g.Expect(removed.Findings("claim-deleted")).To(ConsistOf(finding(result.Warning, "no longer has a claim", data)))
}

func TestARenamedStatefulSet(t *testing.T) {
	g := NewWithT(t)
	const old, fresh timeline.Ref = "PersistentVolumeClaim/data-db-0", "PersistentVolumeClaim/data-store-0"
	renamed := func(template, path string) *analysistest.Builder {
		return createdEarlier(upgrade(t, store("db", "data", "/data"), store("store", template, path)), old, "PersistentVolumeClaim/data-db-backup").
			Deleted("StatefulSet/db").Created("StatefulSet/store", timeline.NewRef("PersistentVolumeClaim", template+"-store-0")).Claims(result.Succeeded, "")
	}
	for _, path := range []string{"/data", "/moved"} {
		g.Expect(renamed("data", path).Findings()).To(ConsistOf(finding(result.Warning, "It replaces StatefulSet/db", "StatefulSet/store", old, fresh)))
	}
	g.Expect(renamed("cache", "/cache").Findings("volume-replaced")).To(BeEmpty(), "it is another program")
	g.Expect(renamed("data", "/data").Deleted(old).Findings()).To(ConsistOf(And(
		HaveField("ID", "claim-deleted"), finding(result.Warning, "together with StatefulSet/db", "StatefulSet/db", old, fresh, "StatefulSet/store"), fix("whenDeleted: Retain"))))
}

func TestARenamedClaimTemplate(t *testing.T) {
	g := NewWithT(t)
	const old, fresh timeline.Ref = "PersistentVolumeClaim/data-db-0", "PersistentVolumeClaim/files-db-0"
	to := func(template string) *analysistest.Builder {
		return createdEarlier(upgrade(t, store("db", "data", "/data"), store("db", template, "/data")), old)
	}
	g.Expect(to("files").Created(fresh).Findings("volume-replaced")).To(ConsistOf(finding(result.Warning, "renamed from data to files", "StatefulSet/db", old, fresh)))
	g.Expect(to("files").Claims(result.Failed, "").Findings("volume-replaced")).To(ConsistOf(finding(result.Warning, "is created again", "StatefulSet/db", old)))
	g.Expect(to("data").Created("PersistentVolumeClaim/data-db-1").Findings("volume-replaced")).To(BeEmpty(), "it was scaled up")
}

func TestAKeptClaimThatIsRenamed(t *testing.T) {
	g := NewWithT(t)
	to := func(fields string) *analysistest.Builder {
		return upgrade(t, storedApp(data, keep, ""), storedApp(newData, keep, fields)).Created(newData)
	}
	g.Expect(to("").Findings("volume-replaced")).To(ConsistOf(finding(result.Warning, "Its data stays in PersistentVolumeClaim/data", "Deployment/app", data, newData)))
	g.Expect(to("spec: {dataSource: {kind: PersistentVolumeClaim, name: data}}").Findings("volume-replaced")).To(BeEmpty(), "it is a clone")
	g.Expect(to("").With(data, terminating()).Findings("object-lost", "claim-deleted", "volume-replaced")).To(ConsistOf(finding(result.Error, keep, data)))
}

func TestAHookClaimIsLostWhileItsPodStillHoldsIt(t *testing.T) {
	g, chart := NewWithT(t), storedApp(data, "helm.sh/hook: pre-upgrade", "")
	b := upgrade(t, chart, chart).Created(data).With(data, terminating("kubernetes.io/pvc-protection"))
	g.Expect(b.Findings("object-lost")).To(BeEmpty(), "it is about to go")
	g.Expect(b.UnreadyPod("Deployment/app").Findings("object-lost")).To(ConsistOf(finding(result.Error, "while a pod mounts it", data)))
}

func TestAClaimThatIsStillInTheChartIsLost(t *testing.T) {
	g := NewWithT(t)
	for annotations, advice := range map[string]string{"helm.sh/hook: pre-upgrade": "an ordinary resource", "": "forces a replacement"} {
		b := upgrade(t, object(data, annotations, ""), object(data, annotations, ""))
		g.Expect(b.Findings("object-lost")).To(BeEmpty())
		g.Expect(b.Deleted(data).Created(data).Findings("object-lost")).To(ConsistOf(And(finding(result.Error, "its data with it", data), fix(advice))))
	}
}
