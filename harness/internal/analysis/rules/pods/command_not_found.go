package pods

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// commandError holds the words of runc and of crun.
var commandError = regexp.MustCompile(`exec: \\?"(.+?)\\?": (?:executable file not found|stat .*no such file)|executable file ` + "`(.+?)`" + ` not found`)

func commandNotFound() rules.Rule {
	return rules.Rule{
		ID: "command-not-found", Severity: result.Error, CuredBy: rules.OtherProgram,
		Cause:   "A container's command is not in its image, so the container never runs.",
		Engines: exitEngines,
		Fix:     "correct the container's command, or use an image that has it.",
		Find: func(e facts.Step) []rules.Finding {
			var found []rules.Finding
			for _, pod := range troubled(e) {
				for _, exit := range pod.failedExits() {
					// The message of any other exit is the program's own.
					if match := commandError.FindStringSubmatch(exit.Message); match != nil && strings.HasPrefix(exit.Reason, state.StartError) {
						found = append(found, explainCommand(e, pod.subject, exit, cmp.Or(match[1:]...)))
					}
				}
			}
			return found
		},
	}
}

func explainCommand(e facts.Step, subject timeline.Ref, exit timeline.Event, command string) rules.Finding {
	owner, _ := e.Manifest.Find(subject)
	f := atContainer(e, rules.About(subject), subject, exit.Container, "command").Blocking().Quoting(exit.String()).
		Say("%s cannot start its %s: the command %s is not in the image.", e.At(subject), nameContainer(owner, exit.Container), command)
	switch container, _ := owner.Container(exit.Container); {
	case strings.Contains(command, " "):
		return f.WithFix("write the program and each of its arguments as separate items of the list. No shell splits them.")
	case len(container.Command) == 0 && len(container.Args) > 0 && container.Args[0] == command:
		return f.Say("The image has no ENTRYPOINT, so the first of args is taken as the command.").WithFix("name the program under command.")
	}
	return f
}
