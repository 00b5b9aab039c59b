package request

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/result"
)

// checkInstalledBy refuses a hand-over that one of the engines could not make with the steps that are asked for.
func (r *Request) checkInstalledBy(engines []string) error {
	if r.InstalledBy == "" {
		return nil
	}
	if err := registry.Check(r.InstalledBy); err != nil {
		return fmt.Errorf("--installed-by: %w", err)
	}
	later := slices.DeleteFunc(checkconfig.Steps(), func(step result.Action) bool { return step == result.Install || !r.takes(step) })
	if len(later) == 0 {
		return fmt.Errorf("--installed-by needs a step after the install, such as %s, in which to take the release over", result.Upgrade)
	}
	if len(engines) == 0 {
		engines = registry.Defaults()
	}
	var first error
	for _, name := range engines {
		if registry.Check(name) == nil {
			first = cmp.Or(first, script.CheckHandOver(engine.ParseID(r.InstalledBy), engine.ParseID(name), later[0]))
		}
	}
	if first != nil {
		return fmt.Errorf("--installed-by: %w", first)
	}
	return nil
}

// installer is the engine to write on the install step.
func (c *Prepared) installer(hasUnready bool) string {
	// No engine that waits could ever succeed beside a workload that stays unready.
	if c.Request.InstalledBy != "" && hasUnready && !c.Options.StandIn {
		return registry.WithoutWait(engine.ParseID(c.Request.InstalledBy)).String()
	}
	return c.Request.InstalledBy
}

// upgrades reports whether a step needs a chart to upgrade to.
func (r *Request) upgrades() bool { return r.takes(result.Upgrade) || r.takes(result.Interrupt) }
