package actor

import (
	"context"
	"fmt"
	"net/http"
)

// deployment is as much of one as the reconciler and the webhook read.
type deployment struct {
	Spec struct {
		Template struct {
			Spec struct {
				InitContainers []struct {
					Env []struct{ Name, Value string }
				}
			}
		}
	}
}

// corrections gives each variable of the init containers the value that the ConfigMap has under its name.
func (c cluster) corrections(ctx context.Context, configMap string, d deployment) ([]operation, error) {
	var settings struct{ Data map[string]string }
	if err := c.call(ctx, http.MethodGet, c.path("api/v1", "configmaps/"+configMap), nil, &settings); err != nil {
		return nil, err
	}
	var patch []operation
	for i, container := range d.Spec.Template.Spec.InitContainers {
		for j, variable := range container.Env {
			if value, set := settings.Data[variable.Name]; set && value != variable.Value {
				patch = append(patch, replace(fmt.Sprintf("/spec/template/spec/initContainers/%d/env/%d/value", i, j), value))
			}
		}
	}
	return patch, nil
}
