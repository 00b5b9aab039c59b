package explore

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/app/lint"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
	"github.com/seatrial/seatrial/harness/internal/render/interpret"
	"github.com/seatrial/seatrial/harness/result"
)

// probing is what one rendering of an install shows.
type probing struct {
	trace render.Trace
	// stop is nil if the chart renders.
	stop *stop
}

// stop is why a chart does not render.
type stop struct {
	// key is equal for the same failure with other values.
	key string
	// isGuard marks the chart's own required, fail or schema.
	isGuard bool
	message string
	// stack ends at the failure. It is empty for the schema, and for output that is no YAML.
	stack []interpret.Place
	// broken are the values that break the schema.
	broken []flow.Path
}

func (f *stop) obstacle() result.Obstacle {
	if f.isGuard {
		return result.Guarded
	}
	return result.BehindFault
}

var numbers = regexp.MustCompile(`\d+`)

// probe asks no rule, and so costs far less than lint.
func (s *search) probe(t request.Trial, changes set) probing {
	renderer, err := s.prepared.Renderer(t, changes.variation())
	if err != nil {
		return probing{stop: &stop{key: err.Error(), isGuard: true}} // Helm would not take these flags
	}
	trace := renderer.Trace()
	err = trace.Err
	if schemaErr := renderer.CheckSchema(); schemaErr != nil {
		if broken, isBroken := errors.AsType[*chart.BrokenValues](schemaErr); isBroken {
			paths := lists.Map(broken.Keys, func(keys []string) flow.Path { return flow.PathOf(keys...) })
			return probing{stop: &stop{key: fmt.Sprint("schema", paths[:min(len(paths), 1)]), isGuard: true, broken: paths}}
		}
		err = schemaErr
	} else if err == nil {
		_, err = renderer.Draw(0)
	}
	switch failure := trace.Failure; {
	case err == nil:
		return probing{trace: trace}
	case failure != nil && len(failure.Stack) > 0:
		key := fmt.Sprint(failure.Stack[len(failure.Stack)-1])
		if failure.Guard {
			key += failure.Message // one fail may speak for many checks
		}
		return probing{trace, &stop{key: key, isGuard: failure.Guard, message: failure.Message, stack: failure.Stack}}
	}
	// A line of the output moves with the values.
	return probing{trace, &stop{key: numbers.ReplaceAllString(err.Error(), "")}}
}

// objects are those of an install. They are nil if it does not render.
func (s *search) objects(from *start, changes set) manifest.Manifest {
	renderer, err := s.prepared.Renderer(from.trials[0], changes.variation())
	if err != nil || renderer.CheckSchema() != nil {
		return nil
	}
	objects, _ := renderer.Draw(0)
	return objects
}

// linting is what all of lint makes of a set on one engine.
type linting struct {
	run  result.Run
	arms []interpret.Arm
	// guarded marks a run in which a guard stopped some step, as one may do in an upgrade only.
	guarded bool
}

// lint is a sketch of what the command with the set's flags would say. Nothing of it may reach a report.
func (s *search) lint(from *start, engine int, changes set) linting {
	done, _ := s.lints.Get(fmt.Sprintln(engine, from.id(changes)), func() (linting, error) {
		return s.lintBy(lint.Sketch, *s.prepared, from, engine, changes), nil
	})
	return done
}

// lintInstall is lint with no later step, at a third of the cost.
func (s *search) lintInstall(from *start, engine int, changes set) linting {
	installing := *s.prepared
	installing.Request.Steps = []string{string(result.Install)}
	done, _ := s.installs.Get(fmt.Sprintln(engine, from.id(changes)), func() (linting, error) {
		return s.lintBy(lint.Sketch, installing, from, engine, changes), nil
	})
	return done
}

// lintInFull is what the command with the set's flags would say.
func (s *search) lintInFull(from *start, engine int, changes set) linting {
	done, _ := s.full.Get(fmt.Sprintln(engine, from.id(changes)), func() (linting, error) {
		return s.lintBy(lint.Run, *s.prepared, from, engine, changes), nil
	})
	return done
}

func (s *search) lintBy(
	predict func(trial.Trial, trial.Options, render.Cluster) result.Run, watched request.Prepared, from *start, engine int, changes set,
) (done linting) {
	var traces []render.Trace
	watched.Cluster.Witness = func(trace render.Trace) { traces = append(traces, trace) }
	varied, err := watched.Vary(from.trials[engine], changes.variation())
	if err != nil {
		return done // Helm would not take these flags
	}
	t := varied.Trials[0]
	t.ValueFlags = nil
	run := predict(t.Trial, varied.Options, varied.Cluster)
	if changes.touches(ofUpgrade) {
		s.keepUpgradeFindings(&run, from, changes)
	}
	done.run, done.guarded = run, slices.ContainsFunc(traces, render.Trace.IsGuard)
	for id := range render.ArmsOf(traces...) {
		if a := s.armByID[id]; a != nil && a.witness == nil {
			done.arms = append(done.arms, id)
		}
	}
	done.arms = lists.Unique(done.arms)
	if t.Refusal != nil {
		failure := s.probe(t, nil).stop
		done.guarded = done.guarded || failure != nil && failure.isGuard
	}
	return done
}

func (s *search) trigger(from *start, engine int, changes set) *result.Trigger {
	return from.triggers()(from.trials[engine], changes.variation())
}
