package run

import (
	"context"
	"fmt"
)

func (r *Run) health(ctx context.Context) (now string, err error) {
	for _, id := range r.Script.Engines(r.EngineID) {
		own, err := r.engine(id).Health(ctx)
		if err != nil {
			return "", err
		}
		now += own
	}
	if r.Admission == nil {
		return now, nil
	}
	webhook, err := r.Admission.Health(ctx)
	return now + webhook, err
}

// checkHealth fails if a part of the engine is down, or is not the one that the run began with.
func (r *Run) checkHealth(ctx context.Context) error {
	now, err := r.health(ctx)
	if err == nil && now != r.startHealth {
		return fmt.Errorf("a pod of %s, or of seatrial's own, restarted during the run", r.holder)
	}
	return err
}
