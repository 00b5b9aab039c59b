package live

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// readEarlierSettings reads the revision before the latest, but only for a release whose pods may run on that one's settings, or fail on the new ones.
func (r *reader) readEarlierSettings(ctx context.Context, live *Index) error {
	for _, found := range r.snapshot.Releases {
		if found.Claim == "" || found.Undone || found.Record.Revision <= 1 {
			continue
		}
		g, err := live.gather(found)
		if err != nil {
			return err
		}
		suspects := facts.Of(g.Evidence).SuspectSettings()
		if len(suspects) == 0 {
			continue
		}
		earlier := g.names.Qualify(r.manifestOf(ctx, found, found.Record.Revision-1))
		found.Reconfigured = map[timeline.Ref][]string{}
		for _, ref := range suspects {
			old, existed := earlier.Find(ref)
			current, exists := g.Manifest.Find(ref)
			changed := lists.Filter(old.Fields.Differences(current.Fields), func(path string) bool {
				// An attempt that failed may not have written it.
				return manifest.IsWithin(path, "data", "binaryData") && !slices.Contains(g.Drifted[ref], path)
			})
			if existed && exists && len(changed) > 0 {
				found.Reconfigured[ref] = changed
			}
		}
	}
	return nil
}

// manifestOf is empty if that revision is gone, or cannot be read.
func (r *reader) manifestOf(ctx context.Context, found *Release, number int) manifest.Manifest {
	options := metav1.ListOptions{LabelSelector: fmt.Sprintf("owner=helm,name=%s,version=%d", found.Name, number)}
	for _, kind := range []schema.GroupKind{secretKind, configMapKind} {
		for _, holder := range (query{kind: kind, options: options, namespaces: []string{found.storage}}).list(ctx, r.client).objects {
			if stored := (&revision{holder: holder}); stored.decode() == nil {
				return stored.objects
			}
		}
	}
	return nil
}
