package analysis

import (
	"cmp"
	"slices"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/apply"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/drift"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/handover"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/hooks"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/live"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/pods"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/upgrade"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/waits"
	"github.com/seatrial/seatrial/harness/internal/causekey"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
)

// Category is the rules of one folder.
type Category struct {
	Name    result.Category
	Subject string
	Rules   []rules.Rule
}

// folders lists the rules that name what is wrong with a chart, in the order of their findings.
func folders() []Category {
	return []Category{
		{result.CategoryHooks, "Hooks and Jobs, and the order in which objects are created.", hooks.Rules},
		{result.CategoryWaits, "What a container waits for: a host, a Service, a Job or a permission.", waits.Rules},
		{result.CategoryPods, "Pods that are not created, do not start, or do not become ready.", pods.Rules},
		{result.CategoryApply, "Objects that are refused, or that have no pod and never become ready.", apply.Rules},
		{result.CategoryUpgrade, "What an upgrade or an uninstall changes, keeps or loses.", upgrade.Rules},
		{result.CategoryDrift, "Live objects that differ from the chart.", drift.Rules},
		{result.CategoryHandover, "A release that changes engine, or whose upgrade was interrupted.", handover.Rules},
		{result.CategoryLive, "States of a live release, which only diagnose and plan --live report.", live.Rules},
	}
}

// Categories lists every rule.
func Categories() []Category {
	own := slices.Concat([]rules.Rule{waitsForSuspended}, verdictRules(), []rules.Rule{notTested})
	return append(folders(), Category{result.CategoryVerdict, "A claim at odds with reality, and what was not explained or tested.", own})
}

// verdictRules compare the claim with reality, and read what the other rules found.
func verdictRules() []rules.Rule {
	return []rules.Rule{falseSuccess, falseFailure, refusedByCluster, jobOutlastsTimeout, waitsForEndedPod, unexplained}
}

// Rules lists every kind of finding.
func Rules() []rules.Rule { return rulesOf(Categories()) }

var predictors = sync.OnceValue(func() []rules.Rule {
	return lists.Filter(Rules(), func(rule rules.Rule) bool { return rule.Predict != nil })
})

func rulesOf(categories []Category) (all []rules.Rule) {
	for _, category := range categories {
		for _, rule := range category.Rules {
			rule.Category = category.Name
			all = append(all, rule)
		}
	}
	return all
}

// IDs lists the names of Rules.
func IDs() []string {
	return lists.Map(Rules(), func(rule rules.Rule) string { return rule.ID })
}

var rulesByID = sync.OnceValue(func() map[string]rules.Rule { return byID(Rules()) })

func byID(all []rules.Rule) map[string]rules.Rule {
	indexed := map[string]rules.Rule{}
	for _, rule := range all {
		indexed[rule.ID] = rule
	}
	return indexed
}

// Lacking says what the cluster is without where a rule finds something. It is zero for most rules.
func Lacking(id string) rules.Lack { return rulesByID()[id].Lacks }

// Classify gives each finding of a finished report its category and its cause. The report must have been redacted: a cause holds names.
func Classify(report *result.Report) {
	hooks.Reconcile(report)
	for _, run := range report.Runs {
		for _, step := range run.Steps {
			for i, f := range step.Findings {
				step.Findings[i].Category = rulesByID()[f.ID].Category
				step.Findings[i].Cause = cmp.Or(f.Cause, causekey.Of(f, run.Namespace))
			}
		}
	}
}
