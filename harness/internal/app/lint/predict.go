// Package lint walks a script as an engine would, with no cluster, and asks the rules what each step would show.
package lint

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/render/sourcemap"
	"github.com/seatrial/seatrial/harness/result"
)

// AnyNamespace stands for the namespace of a release that names none.
const AnyNamespace = "seatrial"

// Outcome is what a script would show on one engine.
type Outcome struct {
	// Steps are raw: they may quote the values of the Secrets in Rendered.
	Steps    []result.Step
	Rendered []manifest.Manifest
}

// Run takes each step for granted, whatever it predicts, so that one fault does not hide the next.
func Run(p *script.Script, id engine.ID, cluster render.Cluster) Outcome {
	w := &walk{script: p, engine: id, namespace: cmp.Or(p.Namespace, AnyNamespace), cluster: cluster, kinds: render.Kinds{}}
	var steps []step
	var outcome Outcome
	for index := range p.Steps {
		s := w.take(index)
		steps, outcome.Rendered = append(steps, s), append(outcome.Rendered, s.prediction.Manifest)
	}
	// A reference must stand for one object in every step, so the rules are asked only when all are known.
	names := manifest.NewNames(w.namespace, w.kinds.IsClusterScoped, slices.Concat(append(outcome.Rendered, w.supplied)...))
	for _, s := range steps {
		outcome.Steps = append(outcome.Steps, s.conclude(names))
	}
	return outcome
}

// step is one that has been rendered.
type step struct {
	result.Step
	// prediction is put to the rules if asks is set.
	prediction facts.Prediction
	asks       bool
	// sources and earlierSources locate the objects of the prediction's Manifest and Previous.
	sources, earlierSources *sourcemap.Map
	// helmSources locates its Unrendered.
	helmSources *sourcemap.Map
}

func (s step) conclude(names *manifest.Names) result.Step {
	p := s.prediction
	for _, objects := range []*manifest.Manifest{&p.Manifest, &p.Previous, &p.Unrendered, &p.Supplied, &p.Leftovers, &p.WithBuildMetadata} {
		*objects = names.Qualify(*objects)
	}
	if s.asks {
		p.Unserved = render.Unserved(p.Manifest, render.APIVersions(p.Manifest, p.Supplied, p.Leftovers))
		s.Findings, s.Rendered = analysis.Predictions(p), p.Manifest.Refs()
	}
	if len(s.Findings) == 0 {
		s.Findings = []result.Finding{}
		return s.Step
	}
	s.Findings = sourcemap.Locate(s.Findings, sourcemap.Traced{Objects: p.Manifest, Sources: s.sources},
		sourcemap.Traced{Objects: p.Unrendered, Sources: s.helmSources}, sourcemap.Traced{Objects: p.Previous, Sources: s.earlierSources})
	return s.Step
}
