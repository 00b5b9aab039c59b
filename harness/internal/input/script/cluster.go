package script

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// onCluster scripts a step in which no engine takes part.
func onCluster(s Files, written scenario.Step) (Step, error) {
	switch {
	case written.Apply != nil:
		return Apply(s, written.Apply)
	case written.Patch != nil:
		patch, err := json.Marshal(written.Patch.With)
		return Step{Object: timeline.Ref(written.Patch.Object), Patch: patch}, err
	case written.Scale != nil:
		return Step{Object: timeline.Ref(written.Scale.Object), Patch: fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, *written.Scale.Replicas)}, nil
	case written.Exec != nil:
		output, err := OutputPattern(written.Exec.Output)
		return Step{Object: timeline.Ref(written.Exec.Object), Container: written.Exec.Container, Command: written.Exec.Command, Output: output}, err
	case written.Hold != nil:
		return Step{Hold: written.Hold.For}, nil
	default:
		return Step{Object: timeline.Ref(cmp.Or(written.Delete, written.Restart).Object)}, nil
	}
}

// OutputPattern compiles what an exec must print. It is nil if anything will do.
func OutputPattern(written string) (pattern *regexp.Regexp, err error) {
	if written != "" {
		pattern, err = regexp.Compile(written)
	}
	return pattern, err
}

// AsStep is the action of a During.
func AsStep(d scenario.During) scenario.Step {
	return scenario.Step{Apply: d.Apply, Patch: d.Patch, Scale: d.Scale, Delete: d.Delete, Restart: d.Restart, Exec: d.Exec}
}

func durings(s Files, written []scenario.During, timeout time.Duration) (all []During, err error) {
	for _, during := range written {
		step, err := onCluster(s, AsStep(during))
		if err != nil {
			return nil, err
		}
		step.Action, step.Timeout = Actions(AsStep(during))[0], timeout
		event := strings.Fields(during.When)
		all = append(all, During{timeline.Ref(event[0]), timeline.Verb(event[1]), step})
	}
	return all, nil
}

// Apply reads all that an apply step names.
func Apply(s Files, written *scenario.Apply) (step Step, err error) {
	step = Step{Release: chart.Release{Name: written.Release, Namespace: written.Namespace, Revision: 1}}
	if written.Chart != "" {
		if step.Chart, err = s.Load(source.Ref{Chart: written.Chart, Repo: written.Repo, Version: written.ChartVersion}, ""); err != nil {
			return Step{}, err
		}
		layers, err := s.readValues(written.ValuesFiles)
		if err != nil {
			return Step{}, err
		}
		if step.Values, err = chart.NewValues(Merge(append(layers, written.Values)...)); err != nil {
			return Step{}, err
		}
	}
	for _, file := range written.Files {
		data, err := yamlfile.ReadUTF8(file, s.read)
		if err == nil {
			err = step.addObjects(data, file)
		}
		if err != nil {
			return Step{}, err
		}
	}
	for i, object := range written.Manifests {
		data, err := json.Marshal(object)
		if err == nil {
			err = step.addObjects(data, fmt.Sprintf("manifest %d", i+1))
		}
		if err != nil {
			return Step{}, err
		}
	}
	return step, nil
}

func (s *Step) addObjects(data []byte, origin string) error {
	objects, err := manifest.Parse(string(data), origin)
	if err == nil && len(objects) == 0 {
		err = fmt.Errorf("%s holds no object", origin)
	}
	for _, object := range objects {
		if body := object.Body; body.GetAPIVersion() == "" || body.GetKind() == "" || body.GetName() == "" {
			return fmt.Errorf("%s: each object needs apiVersion, kind and metadata.name", origin)
		}
		object.Template = origin
		s.Objects = append(s.Objects, object)
	}
	return err
}
