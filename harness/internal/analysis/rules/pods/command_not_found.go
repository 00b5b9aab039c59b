package pods

import (
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var commandNotFound = rules.Rule{
	ID: "command-not-found", Severity: result.Error, CuredBy: rules.OtherProgram,
	Cause:   "A container's command is not in its image, so the container never runs.",
	Engines: exitEngines,
	Fix:     "correct the container's command, or use an image that has it.",
	Find: func(e facts.Step) (found []rules.Finding) {
		for _, trouble := range e.Troubles() {
			for _, exit := range trouble.FailedExits {
				if exit.AbsentCommand != "" {
					found = append(found, explainCommand(e, trouble.Subject, exit))
				}
			}
		}
		return found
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
