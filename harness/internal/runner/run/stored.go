package run

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/timeline"
)

// readStored gets the live form of each object that was refused or is out of sync. The recorder keeps only an object's fields.
func (s *stepRunner) readStored(ctx context.Context) error {
	e, step := &s.evidence, facts.Of(s.evidence)
	refused := lists.Map(step.FieldErrors(), func(err facts.FieldError) timeline.Ref { return err.Object })
	stored := map[timeline.Ref]*unstructured.Unstructured{}
	for _, ref := range lists.Unique(refused, e.OutOfSync) {
		object, inChart := step.Rendered(ref)
		if !inChart || !e.Live.Has(ref) {
			continue
		}
		objects, _, err := s.resourceOf(object)
		if err == nil {
			stored[ref], err = objects.Get(ctx, ref.Name(), metav1.GetOptions{})
		}
		if kube.IgnoreNotFound(err) != nil {
			return fmt.Errorf("reading %s: %w", ref, err)
		}
	}
	e.Stored = stored
	return nil
}
