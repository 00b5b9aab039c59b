package lint

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/render/sourcemap"
	"github.com/seatrial/seatrial/harness/result"
)

// predict takes each step for granted, whatever it predicts, so that one fault does not hide the next.
// The steps are raw: they may quote the values of the Secrets in rendered.
func predict(p *script.Script, id engine.ID, cluster render.Cluster, inFull bool) (
	predicted []result.Step, rendered manifest.Manifest, schemaless []schema.GroupVersionKind,
) {
	w := &walk{script: p, engine: id, namespace: cmp.Or(p.Namespace, trial.AnyNamespace), cluster: cluster, kinds: render.Kinds{}}
	var steps []step
	for index := range p.Steps {
		steps = append(steps, w.take(index))
	}
	rendered = distinct(lists.Map(steps, func(s step) manifest.Manifest { return s.prediction.Manifest }))
	// A reference must stand for one object in every step, so the rules are asked only when all are known.
	names := manifest.NewNames(w.namespace, w.kinds.IsClusterScoped, slices.Concat(rendered, w.supplied))
	var deployed *facts.Prediction
	var known []result.Finding
	for _, s := range steps {
		prediction := s.qualified(names)
		if prediction.Before = deployed; prediction.LiveRelease != nil {
			prediction.Stored, prediction.LiveRelease.Manifest = facts.StoredAmong(w.live.Objects, names), names.Qualify(w.live.Manifest)
		}
		predicted = append(predicted, s.conclude(prediction, known, inFull))
		if (s.asks || s.stands) && prediction.Deploys() {
			deployed, known = &prediction, predicted[len(predicted)-1].Findings
		}
	}
	for i, s := range steps {
		if s.asks && inFull && !p.Steps[i].Earlier {
			schemaless = append(schemaless, s.prediction.Schemaless()...)
		}
	}
	return withoutRepeats(predicted, p.Steps), rendered, schemaless
}

// distinct has each object once. Steps share those whose templates gave the same text.
func distinct(manifests []manifest.Manifest) (all manifest.Manifest) {
	seen := map[*unstructured.Unstructured]bool{}
	for _, objects := range manifests {
		for i := range objects {
			if !seen[objects[i].Body] {
				all, seen[objects[i].Body] = append(all, objects[i]), true
			}
		}
	}
	return all
}

// step is one that has been rendered.
type step struct {
	result.Step
	// prediction is put to the rules if asks is set.
	prediction facts.Prediction
	asks       bool
	// stands marks a live release, whose prediction has only its objects.
	stands bool
	// sources and earlierSources locate the objects of the prediction's Manifest and Previous.
	sources, earlierSources *sourcemap.Map
	// helmSources locates its Unrendered.
	helmSources *sourcemap.Map
}

// qualified is the prediction with each object's lasting reference.
func (s step) qualified(names *manifest.Names) facts.Prediction {
	p := s.prediction
	for _, objects := range []*manifest.Manifest{&p.Manifest, &p.Previous, &p.Unrendered, &p.Supplied, &p.SuppliedBefore, &p.Leftovers, &p.WithBuildMetadata} {
		*objects = names.Qualify(*objects)
	}
	p.Step = facts.Of(p.Evidence)
	return p
}

// conclude always gives an error in rendering its line, since nothing else tells where it is.
// Known are the findings of the deployment before.
func (s step) conclude(p facts.Prediction, known []result.Finding, inFull bool) result.Step {
	if s.asks {
		served := slices.Concat(p.Manifest.APIVersions(), p.Supplied.APIVersions(), p.Leftovers.APIVersions())
		if p.LiveRelease != nil {
			served = append(served, p.LiveRelease.APIVersions...)
		}
		if p.Unserved = render.Unserved(p.Manifest, served); s.Plan == nil {
			s.Findings = analysis.Predictions(p)
		} else {
			versions := *s.Plan
			s.Findings, s.Plan = analysis.Plan(p, known)
			s.Plan.From, s.Plan.To, s.Plan.Subcharts = versions.From, versions.To, versions.Subcharts
		}
		s.Rendered = p.Manifest.Refs()
	} else {
		s.Plan = nil
	}
	if len(s.Findings) == 0 {
		s.Findings = []result.Finding{}
		return s.Step
	} else if s.asks && !inFull {
		return s.Step
	}
	s.Findings = sourcemap.Locate(s.Findings, sourcemap.Traced{Objects: p.Manifest, Sources: s.sources},
		sourcemap.Traced{Objects: p.Unrendered, Sources: s.helmSources}, sourcemap.Traced{Objects: p.Previous, Sources: s.earlierSources})
	return s.Step
}

// withoutRepeats keeps each finding only in the first step that would show it. An earlier chart's findings hide none of the new chart's.
func withoutRepeats(steps []result.Step, planned []script.Step) []result.Step {
	type cause struct {
		id, objects string
		severity    result.Severity
	}
	earlier := map[cause]int{}
	for i := range steps {
		if planned[i].Earlier || planned[i].Planned {
			continue
		}
		steps[i].Findings = slices.DeleteFunc(steps[i].Findings, func(f result.Finding) bool {
			key := cause{f.ID, fmt.Sprint(f.Objects, f.Locations), f.Severity}
			if _, known := earlier[key]; !known {
				earlier[key] = i
			}
			return earlier[key] < i
		})
	}
	return steps
}
