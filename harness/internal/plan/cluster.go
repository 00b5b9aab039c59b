package plan

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/yamlfile"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// onCluster plans a step in which no engine takes part.
func onCluster(s *scenario.Scenario, written scenario.Step) (Step, error) {
	switch {
	case written.Apply != nil:
		return Apply(s, written.Apply)
	case written.Patch != nil:
		patch, err := json.Marshal(written.Patch.With)
		return Step{Object: timeline.Ref(written.Patch.Object), Patch: patch}, err
	case written.Scale != nil:
		return Step{Object: timeline.Ref(written.Scale.Object), Patch: fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, *written.Scale.Replicas)}, nil
	case written.Hold != nil:
		return Step{Hold: written.Hold.For}, nil
	default:
		return Step{Object: timeline.Ref(cmp.Or(written.Delete, written.Restart).Object)}, nil
	}
}

// Apply reads all that an apply step names.
func Apply(s *scenario.Scenario, written *scenario.Apply) (step Step, err error) {
	if written.Chart != "" {
		if step, err = rendering(s, written.Chart, "", merge(nil, written.Values)); err != nil {
			return Step{}, err
		}
	}
	for _, file := range written.Files {
		data, err := readFile(s, file)
		if err == nil {
			data, err = yamlfile.UTF8(file, data)
		}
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

func (s *Step) addObjects(data []byte, source string) error {
	objects, err := manifest.Parse(string(data), source)
	if err == nil && len(objects) == 0 {
		err = fmt.Errorf("%s holds no object", source)
	}
	for _, object := range objects {
		if body := object.Body; body.GetAPIVersion() == "" || body.GetKind() == "" || body.GetName() == "" {
			return fmt.Errorf("%s: each object needs apiVersion, kind and metadata.name", source)
		}
		object.Template = source
		s.Objects = append(s.Objects, object)
	}
	return err
}
