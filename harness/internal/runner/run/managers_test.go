package run

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/facts"
)

func TestOnlyAFormerEnginesManagerIsToldOf(t *testing.T) {
	const apply, update = metav1.ManagedFieldsOperationApply, metav1.ManagedFieldsOperationUpdate
	entry := func(manager string, operation metav1.ManagedFieldsOperationType, keys string) metav1.ManagedFieldsEntry {
		return metav1.ManagedFieldsEntry{Manager: manager, Operation: operation, FieldsV1: metav1.NewFieldsV1(`{"f:data":{` + keys + `}}`)}
	}
	const stays, both = `"f:stays":{}`, `"f:stays":{},"f:goes":{}`
	before, after := map[string]any{"data": map[string]any{"stays": "1", "goes": "2"}}, map[string]any{"data": map[string]any{"stays": "1"}}
	for name, c := range map[string]struct {
		entries      []metav1.ManagedFieldsEntry
		later        bool
		shared, kept int
	}{
		"two that apply":          {entries: []metav1.ManagedFieldsEntry{entry("helm-controller", apply, stays), entry("helm", apply, both)}, shared: 1, kept: 1},
		"after the hand-over":     {entries: []metav1.ManagedFieldsEntry{entry("helm-controller", apply, stays), entry("helm", apply, both)}, later: true, kept: 1},
		"a client-side patch":     {entries: []metav1.ManagedFieldsEntry{entry("helm-controller", update, stays), entry("helm", update, both)}, kept: 1},
		"nothing in common":       {entries: []metav1.ManagedFieldsEntry{entry("helm-controller", apply, stays), entry("helm", update, `".":{},"f:other":{}`)}},
		"an operator":             {entries: []metav1.ManagedFieldsEntry{entry("helm-controller", apply, stays), entry("operator", apply, both)}},
		"two entries of one name": {entries: []metav1.ManagedFieldsEntry{entry("helm-controller", apply, stays), entry("helm", apply, both), entry("helm", update, both)}, shared: 1, kept: 1},
	} {
		g, h := NewWithT(t), &facts.HandOver{Now: !c.later, Manager: "helm-controller", FormerManagers: []string{"helm"}}
		noteManagers(h, facts.Holder{Object: "ConfigMap/settings"}, c.entries, facts.StillStored(before, after, before))
		helm := facts.Holder{Object: "ConfigMap/settings", Manager: "helm", Entry: 1}
		g.Expect(h.Shared).To(HaveLen(c.shared), name)
		g.Expect(h.Kept).To(HaveLen(c.kept), name)
		for _, holder := range h.Shared {
			g.Expect(holder).To(Equal(helm), name)
		}
		for _, kept := range h.Kept {
			g.Expect(kept).To(Equal(facts.KeptFields{Holder: helm, Paths: []string{"data.goes"}, Pointers: []string{"/data/goes"}}), name)
		}
	}
}
