package pods

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const forCronJobs = "a predicted warning for a CronJob"

// plannedContainer is a container of an object that a step would apply.
type plannedContainer struct {
	manifest.Container
	owner manifest.Object
}

// plannedContainers lists those of the objects that start pods now or on a schedule.
func plannedContainers(p facts.Prediction) (all []plannedContainer) {
	for _, owner := range p.Applied() {
		if owner.StartsPods() || owner.Ref.Kind() == "CronJob" && !facts.IsSuspended(owner) {
			for _, container := range owner.Containers() {
				all = append(all, plannedContainer{container, owner})
			}
		}
	}
	return all
}

// about starts a prediction that points to a field of the container's owner.
func (c plannedContainer) about(field string) rules.Finding {
	return rules.About(c.owner.Ref).At(c.owner.Ref, field)
}

// neverStarting gives a prediction that an object's pods cannot start the severity that it has for the step.
func neverStarting(p facts.Prediction, f rules.Finding, owner manifest.Object) rules.Finding {
	switch {
	case owner.Ref.Kind() == "CronJob":
		return f.As(result.Warning).Say("The deployment goes well, and every run of the CronJob hangs.")
	case p.StaysUnready(owner.Ref):
		return f.As(result.Warning)
	case owner.Ref.Kind() == "DaemonSet" && facts.SelectsNodes(owner.PodSpec()):
		return f.Say("That holds if the cluster has a node that it selects.").Unsettled()
	}
	return f
}

var commandNotFound = rules.Rule{
	ID: "command-not-found", Severity: result.Error, CuredBy: rules.OtherProgram,
	Symptoms: rules.FailedContainer,
	Cause:    "A container's command is not in its image, so the container never runs.",
	Engines:  exitEngines,
	Fix:      "correct the container's command, or use an image that has it.",
	Find: func(e facts.Step, report rules.Report) {
		for _, trouble := range e.Troubles() {
			for _, exit := range trouble.FailedExits {
				if exit.AbsentCommand != "" {
					report(explainCommand(e, trouble.Subject, exit))
				}
			}
		}
	},
}

func explainCommand(e facts.Step, subject timeline.Ref, exit facts.Symptom) rules.Finding {
	container, command := e.ContainerOf(subject, exit.Container), exit.AbsentCommand
	f := rules.About(subject).At(subject, container.Field("command")).Blocking().Quoting(exit.String()).
		Say("%s cannot start its %s: the command %s is not in the image.", e.At(subject), container.Title(), command)
	switch {
	case len(strings.Fields(command)) > 1:
		return f.WithFix("write the program and each of its arguments as separate items of the list. No shell splits them.")
	case len(container.Command) == 0 && len(container.Args) > 0 && container.Args[0] == command:
		return f.Say("The image has no ENTRYPOINT, so the first of args is taken as the command.").WithFix("name the program under command.")
	}
	return f
}

const exitEngines = "All. For a workload, each waits until its time-out. For a hook, each fails once the Job has used up its retries."

var outOfMemory = rules.Rule{
	ID: "out-of-memory", Severity: result.Error,
	Symptoms: rules.FailedContainer,
	Cause:    "The kernel kills a container because it needs more memory than it may use.",
	Engines:  exitEngines,
	Fix:      "raise the container's resources.limits.memory, or configure the program to use less, such as with a smaller heap.",
	Find: func(e facts.Step, report rules.Report) {
		if e.StandIn {
			return // neither the program nor the limit is the chart's
		}
		for _, trouble := range e.Troubles() {
			for _, exit := range trouble.FailedExits {
				if exit.OutOfMemory {
					report(explainMemory(e, trouble.Subject, exit))
				}
			}
		}
	},
}

func explainMemory(e facts.Step, subject timeline.Ref, exit facts.Symptom) rules.Finding {
	container := e.ContainerOf(subject, exit.Container)
	f := rules.About(subject).At(subject, container.Field("resources.limits.memory")).Quoting(exit.String())
	// A Job's next attempt may succeed, however long it takes.
	if live, _ := e.Live.Find(exit.Object); live.Pod == nil || !live.Pod.RunsOnce || !live.Pod.Runs() {
		f = f.Blocking()
	}
	if limit := container.Resources.Limits.Memory(); !limit.IsZero() {
		return f.Say("%s runs out of memory: its %s is killed at its memory limit of %s.", e.At(subject), container.Title(), limit)
	}
	return f.Say("%s runs out of memory: its %s is killed.", e.At(subject), container.Title()).
		Say("The chart sets no memory limit for it. Either a LimitRange gave it one, or the node ran out of memory.").
		WithFix("set resources.limits.memory to what the program needs, and make sure that the node has that much.")
}

var containerCrashing = rules.Rule{
	ID: "container-crashing", Severity: result.Error,
	Cause:   "A container that is meant to keep running exits by itself.",
	Engines: "All. If the container is ready for a moment before it exits, any engine may report success.",
	Fix:     "fix the error in the container's log.",
	Find: func(e facts.Step, report rules.Report) {
		told := map[timeline.Ref]bool{}
		for _, pod := range slices.Concat(e.UnreadyPods(), e.RestlessPods()) {
			subject := pod.Subject()
			container, crashes := e.Crashed(pod)
			if !crashes || told[subject] {
				continue
			}
			told[subject] = true
			f := rules.About(subject).At(subject, e.ContainerOf(subject, container.Name).Path).Blocking().
				Citing(e.ContainerEvents(pod.Ref, container.Name, timeline.Logged, timeline.Failed, timeline.Completed)).
				Say("%s has a container, %s, that exits with status %d.", e.At(subject), container.Name, container.Exit.Code)
			if container.Exit.Code == 0 {
				f = f.WithFix("keep the program running in the foreground. If it is meant to end, run it in a Job or an init container.")
			} else if len(e.ContainerEvents(pod.Ref, container.Name, timeline.Logged)) == 0 {
				f = f.Say("No log of it was seen.").WithFix("find what ends the command with that status, and have it say so.")
			}
			report(f.Following(e, subject, e.ContainerEvents(pod.Ref, container.Name, timeline.Logged)))
		}
	},
}
