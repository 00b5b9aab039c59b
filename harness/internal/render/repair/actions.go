package repair

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

const (
	builtIn    = `(Values|Release|Chart|Capabilities|Files|Template)\b`
	dotIsOther = "Inside range and with, the dot is not the root context."
)

// actionRewrites are for a template that does not parse, or fails as it runs.
var actionRewrites = []rewrite{
	fromRoot,
	replacing(`((?:include|template|tpl) [^{}]*?\s)\.([\s)|}])`, "$1$$$2", "pass $ in place of the dot", dotIsOther),
	replacing(`(template "[^"]+")(\s*-?\}\})`, "$1 .$2", "pass the dot to the named template", "Without an argument, it has no values."),
	spelledRight,
	nearestTemplate,
	byIndex,
	replacing(`\b(eq|ne|lt|le|gt|ge) (\$?\.[\w.]+) (\d+)\b`, "$1 (int $2) $3", "pass the value through int before you compare it",
		"A number from a values file is a float, and the constant is an integer."),
	replacing(`\{\{\s*\$(?:labels|value|externalLabels)\b.*?\}\}`, "{{`$0`}}", "write Prometheus's action as {{`{{ ... }}`}}",
		"Helm takes it for one of its own."),
}

var fromDot = regexp.MustCompile(`([\s(|{])\.` + builtIn)

func fromRoot(l line) []Edit {
	match := fromDot.FindStringSubmatch(l.text())
	if match == nil {
		return nil
	}
	return []Edit{{text: fromDot.ReplaceAllString(l.text(), "$1$$.$2"), What: fmt.Sprintf("write $.%s in place of .%[1]s", match[2]), Why: dotIsOther}}
}

var (
	reference = regexp.MustCompile(`[\s(|{$]\.(\w+)(\.\w+)?`)
	builtIns  = []string{
		"Values", "Release.Name", "Release.Namespace", "Release.Service", "Release.Revision", "Release.IsInstall", "Release.IsUpgrade",
		"Chart.Name", "Chart.Version", "Chart.AppVersion", "Capabilities.KubeVersion", "Capabilities.APIVersions", "Template.BasePath", "Files.Get",
	}
)

// spelledRight mends the name of one of Helm's own objects.
func spelledRight(l line) (edits []Edit) {
	for _, match := range reference.FindAllStringSubmatch(l.text(), -1) {
		for _, written := range []string{match[1], match[1] + match[2]} {
			if meant, distance := suggest.Nearest(written, builtIns); distance <= 1 {
				edits = append(edits, Edit{
					text: strings.ReplaceAll(l.text(), match[0], strings.Replace(match[0], written, meant, 1)),
					What: fmt.Sprintf("write .%s in place of .%s", meant, written), Why: "Helm has no object of that name.",
				})
			}
		}
	}
	return edits
}

var (
	call       = regexp.MustCompile(`(?:include|template) "([^"]+)"`)
	definition = regexp.MustCompile(`define "([^"]+)"`)
)

// nearestTemplate takes a name that is a few letters off, or that differs in the chart's name before it.
func nearestTemplate(l line) (edits []Edit) {
	var defined []string
	for _, file := range l.chart.Files {
		defined = append(defined, lists.Map(definition.FindAllStringSubmatch(file.Text, -1), func(match []string) string { return match[1] })...)
	}
	for _, match := range call.FindAllStringSubmatch(l.text(), -1) {
		_, job, _ := strings.Cut(match[1], ".")
		meant, distance := suggest.Nearest(match[1], defined)
		if alike := lists.Filter(defined, func(name string) bool { return strings.HasSuffix(name, "."+job) }); distance > 2 && len(alike) > 0 {
			meant, _ = suggest.Nearest(match[1], alike)
		} else if distance > 2 || meant == "" {
			continue
		}
		edits = append(edits, Edit{
			text: strings.ReplaceAll(l.text(), `"`+match[1]+`"`, `"`+meant+`"`),
			What: fmt.Sprintf("write %s in place of %s", meant, match[1]), Why: "The chart defines no template of that name.",
		})
	}
	return edits
}

var hyphenated = regexp.MustCompile(`(\$?\.Values)((?:\.\w+)*\.\w+-\w[\w-]*(?:\.[\w-]*\w)*)`)

func byIndex(l line) []Edit {
	match := hyphenated.FindStringSubmatch(l.text())
	if match == nil {
		return nil
	}
	indexed := fmt.Sprintf("(index %s %s)", match[1], strings.Join(lists.Map(strings.Split(match[2][1:], "."), strconv.Quote), " "))
	return []Edit{{
		text: strings.ReplaceAll(l.text(), match[0], indexed),
		What: "write " + indexed, Why: "A key with a hyphen cannot follow a dot.",
	}}
}
