package run

import (
	"context"
	"fmt"
)

func (r *Run) takePulse(ctx context.Context) (string, error) {
	pulse, err := r.Engine.Pulse(ctx)
	if err != nil || r.Admission == nil {
		return pulse, err
	}
	webhook, err := r.Admission.Pulse(ctx)
	return pulse + webhook, err
}

// checkPulse fails if a part of the engine is down, or is not the one that the run began with.
func (r *Run) checkPulse(ctx context.Context) error {
	pulse, err := r.takePulse(ctx)
	if err == nil && pulse != r.pulse {
		return fmt.Errorf("a pod of %s, or of seatrial's own, restarted during the run", r.EngineName)
	}
	return err
}
