package run

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

const placeholderLabel = "seatrial.dev/placeholder"

// supplyPlaceholders makes the Secrets and ConfigMaps, or the keys of them, that a replaced program might have made.
func (s *stepRunner) supplyPlaceholders(ctx context.Context) error {
	e := &s.evidence
	history := slices.Concat(e.Earlier, e.Events)
	started := func(ref timeline.Ref) bool {
		live, _ := e.Live.Find(ref)
		return live.Custom || slices.ContainsFunc(history, func(event timeline.Event) bool { return event.Verb == timeline.Started && event.Subject() == ref })
	}
	all := slices.Concat(e.Manifest, s.everyObject())
	for _, pod := range e.Live.LivePods() {
		if pod.Pod.Ready {
			continue
		}
		for _, needed := range pod.Pod.Needs {
			keys, lacking := s.lackingKeys(all, needed)
			if !lacking || s.wasThereBefore(s.namespaceOf(pod.Subject()), needed) {
				continue
			}
			if maker, found := facts.MakerOf(all, needed, s.namespaceOf(pod.Subject()), started); found {
				e.Placeholders = append(e.Placeholders, state.Placeholder{Object: needed, NeededBy: pod.Subject(), Maker: maker})
				if err := s.supply(ctx, s.namespaceOf(pod.Subject()), needed, keys); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// wasThereBefore finds the user's own Secret or ConfigMap, which the recorder does not show.
func (r *Run) wasThereBefore(namespace string, ref timeline.Ref) bool {
	return r.inventory.spares(namespace, strings.ToLower(ref.Kind())+"s", ref.Name())
}

// lackingKeys takes an object of the chart for lacking only once it exists: until then it is the engine's to make.
func (s *stepRunner) lackingKeys(all manifest.Manifest, needed timeline.Ref) (keys []string, lacking bool) {
	supplied := slices.ContainsFunc(s.evidence.Placeholders, func(p state.Placeholder) bool { return p.Object == needed })
	if kind := needed.Kind(); supplied || kind != "Secret" && kind != "ConfigMap" {
		return nil, false
	}
	fields, exists := s.fields[needed]
	keys = slices.DeleteFunc(all.KeysOf(needed), func(key string) bool {
		_, has := fields["data."+key]
		return has || fields["binaryData."+key] != ""
	})
	_, inChart := all.Find(needed)
	return keys, exists && fields != nil && len(keys) > 0 || !exists && !inChart
}

func (s *stepRunner) supply(ctx context.Context, namespace string, needed timeline.Ref, keys []string) error {
	data := map[string]string{}
	for _, key := range keys {
		data[key] = "seatrial-placeholder"
	}
	marked := metav1.ObjectMeta{Name: needed.Name(), Labels: map[string]string{placeholderLabel: "true"}}
	if needed.Kind() == "Secret" {
		return s.Cluster.Client.Apply(ctx, namespace, &corev1.Secret{ObjectMeta: marked, StringData: data})
	}
	return s.Cluster.Client.Apply(ctx, namespace, &corev1.ConfigMap{ObjectMeta: marked, Data: data})
}
