package scenariofile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/expectation"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

func validateStep(p position, s *scenario.Scenario, step scenario.Step, revisions *int) {
	var action result.Action
	switch actions := script.Actions(step); len(actions) {
	case 0:
		p.lacks("the step's action")
		*revisions += 2 // whatever it was meant to be, later steps are not to blame
	case 1:
		action = actions[0]
		p.wrong(follow(action, revisions))
		validateSettings(p.at(string(action)), s, step)
	default:
		p.wrong(fmt.Errorf("a step has one action, and this one has %v: start each with a dash", actions))
		*revisions += 2
	}
	if step.Engine != "" {
		p.at("engine").wrong(checkStepEngine(step.Engine, action))
	}
	for i, during := range step.During {
		if action != "" && !action.ByEngine() {
			p.at("during").wrong(fmt.Errorf("during is for a step of an engine, and %s is none", action))
			break
		}
		validateDuring(p.at("during").item(i), s, during)
	}
	if step.Expect != nil {
		validateExpectation(p.at("expect"), *step.Expect)
		validateFit(p.at("expect"), *step.Expect, action)
	}
	for _, name := range slices.Sorted(maps.Keys(step.Except)) {
		at := p.at("except").at(name)
		at.wrong(checkExceptKey(name, enginesOf(s)))
		validateExpectation(at, step.Except[name])
		validateFit(at, step.Except[name], action)
	}
}

func checkExceptKey(key string, engines []string) error {
	if slices.Contains(engines, key) {
		return nil
	}
	if !strings.Contains(key, "@") {
		nearest, _ := suggest.Nearest(key, engines)
		return fmt.Errorf("engine %q is not among this scenario's engines: did you mean %q?", key, nearest)
	}
	versions, err := expectation.ParseRange(key)
	if err == nil && !slices.ContainsFunc(engines, func(name string) bool { return versions.Covers(engine.ParseID(name)) }) {
		return fmt.Errorf("%q selects none of this scenario's engines, which are %s", key, strings.Join(engines, ", "))
	}
	return err
}

func validateDuring(p position, s *scenario.Scenario, during scenario.During) {
	if during.When == "" {
		p.lacks("when, the event to act on,")
	} else {
		validateEvent(p.at("when"), during.When)
	}
	validateAction(p, s, script.AsStep(during))
}

// CheckAction checks an action on the cluster that is written in the same file as s.
func CheckAction(s *scenario.Scenario, step scenario.Step) error {
	return gather(func(p position) { validateAction(p, s, step) })
}

// CheckDuring is CheckAction for one that waits for an event.
func CheckDuring(s *scenario.Scenario, during scenario.During) error {
	return gather(func(p position) { validateDuring(p, s, during) })
}

func validateAction(p position, s *scenario.Scenario, step scenario.Step) {
	if actions := script.Actions(step); len(actions) != 1 {
		p.wrong(fmt.Errorf("there must be one action here, not %d", len(actions)))
	} else {
		validateSettings(p.at(string(actions[0])), s, step)
	}
}

// follow checks that an action can come next, given the number of revisions that the release has by then.
func follow(action result.Action, revisions *int) error {
	had := *revisions
	switch action {
	case result.Install, result.Upgrade, result.Redeploy, result.Rollback, result.Interrupt:
		*revisions++
	case result.Uninstall:
		*revisions = 0
	}
	switch {
	case action == result.Install && had > 0:
		return errors.New("the release is installed already: use upgrade, or uninstall first")
	case action.ByEngine() && action != result.Install && action != result.Interrupt && had == 0:
		return fmt.Errorf("%s needs an install before it", action)
	case action == result.Rollback && had < 2:
		return errors.New("rollback needs an upgrade before it")
	}
	return nil
}

func validateSettings(p position, s *scenario.Scenario, step scenario.Step) {
	switch deploy := cmp.Or(step.Install, step.Upgrade, step.Interrupt); {
	case deploy != nil && deploy.Chart+deploy.Version+deploy.Revision+deploy.ChartVersion != "":
		p.wrong(checkChart(s, deploy))
	case step.Apply != nil:
		validateApply(p, s, step.Apply)
	case step.Patch != nil:
		validateTarget(p, step.Patch.Object)
		if len(step.Patch.With) == 0 {
			p.lacks("with, the patch itself,")
		}
	case step.Scale != nil:
		validateTarget(p, step.Scale.Object)
		if step.Scale.Replicas == nil {
			p.lacks("replicas")
		} else if *step.Scale.Replicas < 0 {
			p.at("replicas").wrong(errors.New("replicas cannot be negative"))
		}
	case step.Delete != nil:
		validateTarget(p, step.Delete.Object)
	case step.Restart != nil:
		if validateTarget(p, step.Restart.Object) {
			oneOf(p.at("object"), "kind to restart", timeline.Ref(step.Restart.Object).Kind(), "Deployment", "StatefulSet", "DaemonSet")
		}
	case step.Exec != nil:
		if validateTarget(p, step.Exec.Object); len(step.Exec.Command) == 0 {
			p.lacks("command")
		}
		_, err := script.OutputPattern(step.Exec.Output)
		p.at("output").wrong(err)
	case step.Hold != nil && step.Hold.For <= 0:
		p.lacks("for, the time to hold,")
	}
}

func validateApply(p position, s *scenario.Scenario, apply *scenario.Apply) {
	switch {
	case apply.Chart == "" && (apply.Values != nil || apply.Repo+apply.ChartVersion+apply.Release != ""):
		p.lacks("the chart for these settings")
	case apply.Chart == "" && len(apply.Files)+len(apply.Manifests) == 0:
		p.lacks("what to apply (manifests, files or chart)")
	default:
		_, err := script.Apply(script.Files{Scenario: s}, apply)
		p.wrong(errors.Join(err, CheckNames(apply.Release, apply.Namespace)))
	}
}

func validateTarget(p position, object string) (valid bool) {
	err := CheckRef(object)
	if err == nil && strings.ContainsAny(object, "*?[") {
		err = fmt.Errorf("%q must name one object, with no wildcard", object)
	}
	if object == "" {
		p.lacks("object")
	} else {
		p.at("object").wrong(err)
	}
	return err == nil
}

// validateFit refuses an expectation of an answer that the action never gives.
func validateFit(p position, want scenario.Expectation, action result.Action) {
	if want.Requests != nil && action != "" && !(script.Step{Action: action}).Disturbs() {
		p.wrong(fmt.Errorf("requests are counted in an upgrade, a redeploy, a rollback, an interrupt or a restart, and not in %s", action))
	}
	if action == "" || action.ByEngine() {
		return
	}
	if want.Claim+want.StuckBy != "" {
		p.wrong(fmt.Errorf("%s has no claim, since no engine takes part in it", action))
	}
	if action.IsEdit() && (want.Reality != "" || want.Durable != nil) {
		p.wrong(fmt.Errorf("%s ends with its write and has no reality: expect that of a hold after it", action))
	}
}
