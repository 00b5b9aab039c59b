package jsonschema

import (
	"cmp"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// annotate gives a key its valid words, and a line for an editor to show.
func annotate(property *Schema, key string) {
	property.Description = descriptions()[key]
	word := cmp.Or(property.Items, property)
	word.Enum = map[string][]string{
		"apiVersion":  {scenario.APIVersion},
		"status":      {string(result.Judged), string(result.Unsupported)},
		"claim":       {string(result.Succeeded), string(result.Failed), string(result.Stuck)},
		"stuckBy":     {string(result.Proved), string(result.NoProgress), string(result.Timeout)},
		"reality":     {string(result.Healthy), string(result.Unhealthy)},
		"podSecurity": apiserver.PodSecurityLevels(),
		"findings":    analysis.IDs(), "noFindings": analysis.IDs(), "finding": analysis.IDs(),
	}[key]
	if key == "engines" {
		word.Pattern = registry.Pattern()
	}
}

func descriptions() map[string]string {
	return map[string]string{
		"engines":       "Engines, with options after a plus. Default: helm3, helm4, flux, argocd.",
		"interrupt":     "An upgrade, or a first install, that is killed half-way and then tried again.",
		"set":           "Arguments of Helm's --set, over the values of every step.",
		"standIn":       "Run a stand-in in the place of each container's program.",
		"podSecurity":   "The level of Pod Security that the release's namespace enforces.",
		"addresses":     "False leaves LoadBalancers and Ingresses with no address.",
		"unready":       "Workloads that stay unready by design, as Kind/name.",
		"timeout":       "The time for each wait. Default: 300s.",
		"patience":      "End a wait after this long with no progress, while a finding names the blocker.",
		"except":        "By engine, or by a range of its versions such as helm@<3.19: an expectation that replaces expect whole.",
		"when":          `An event, such as "Pod/vault-0 started".`,
		"object":        "Kind/name.",
		"claim":         "What the engine says.",
		"reality":       "What the cluster shows.",
		"findings":      "Each must fire, and no other of severity error may.",
		"noFindings":    "None may fire, at any severity.",
		"order":         `Events, such as "Job/seed completed", that happen in this order.`,
		"that":          "A CEL expression that is true of the live object, which it knows as object.",
		"requests":      "As a setting: how to ask some Services. As an expectation: none may fail a request, or for longer than longestOutage.",
		"output":        "A regular expression that must match in what the command prints.",
		"revision":      "A revision of the git repository that the chart is in.",
		"seed":          "Commands that put data in after the install.",
		"verify":        "Commands that look at that data, after the install and after every later step.",
		"prerequisites": "Manifests and charts that go in before the install.",
		"accept":        "Findings that do not fail the check.",
	}
}
