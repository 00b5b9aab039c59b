package scenariofile

import (
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

func enginesOf(s *scenario.Scenario) []string {
	if len(s.Engines) == 0 {
		return registry.Defaults()
	}
	return s.Engines
}

func checkStepEngine(name string, action result.Action) error {
	if action != "" && !action.ByEngine() {
		return fmt.Errorf("engine is for a step of an engine, and %s is none", action)
	}
	return registry.Check(name)
}

// validateHandOvers needs a scenario with no other mistake. It tells the first hand-over that an engine could not make.
func validateHandOvers(p position, s *scenario.Scenario) {
	for _, own := range enginesOf(s) {
		var holder engine.ID
		for i, written := range s.Steps {
			action := script.Actions(written)[0]
			if !action.ByEngine() {
				continue
			}
			next := script.Step{Engine: engine.ParseID(written.Engine)}.EngineOr(engine.ParseID(own))
			if holder.Family != "" {
				if err := script.CheckHandOver(holder, next, action); err != nil {
					p.item(i).wrong(err)
					return
				}
			}
			if holder = next; action == result.Uninstall {
				holder = engine.ID{}
			}
		}
	}
}
