package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const (
	helpWidth = 110
	// fewFlags is the most that a command lists under one heading.
	fewFlags = 15
)

type flagGroup struct{ heading, names string }

var flagGroups = []flagGroup{
	{"Common flags", "values set engines stand-in upgrade-from changed live steps fail-on accept report-html help"},
	{"Helm releases to compare", "from to"},
	{"Charts", "repo version plain-http release namespace target-branch config ct-config"},
	{"Values", "set-string set-json set-file show-values all-engines-for skip-schema-validation"},
	{"GitOps repositories", "gitops gitops-source gitops-fetch gitops-var gitops-values gitops-cluster"},
	{"Runs", "only installed-by timeout patience patient watch keep repeat parallel clusters shard"},
	{"Engines", "helm-binary flux-version flux-binary argocd-version argocd-binary"},
	{"Reports", "output report-json report-junit report-markdown report-sarif annotate artifacts"},
	{"The cluster and its images", "kubernetes nodes kind-config load-image registry-credentials registry-mirror extra-ca offline"},
	{"An existing cluster", "kubeconfig context allow-cluster-scoped install-controllers actor-repository argocd-project"},
}

// groupFlags has the help of every command list its flags under headings, within a terminal's width.
func groupFlags(root *cobra.Command) {
	cobra.AddTemplateFunc("flagSections", flagSections)
	root.SetUsageTemplate(strings.NewReplacer(
		"Flags:\n{{.LocalFlags.FlagUsages ", "{{flagSections .LocalFlags ", ".FlagUsages ", ".FlagUsagesWrapped 110 ",
	).Replace(root.UsageTemplate()))
}

func flagSections(flags *pflag.FlagSet) string {
	var left []*pflag.Flag
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			left = append(left, flag)
		}
	})
	if len(left) <= fewFlags {
		return flagSection("Flags", left)
	}
	var sections strings.Builder
	for _, group := range flagGroups {
		var own []*pflag.Flag
		for name := range strings.FieldsSeq(group.names) {
			if at := slices.Index(left, flags.Lookup(name)); at >= 0 {
				own = append(own, left[at])
				left = slices.Delete(left, at, at+1)
			}
		}
		sections.WriteString(flagSection(group.heading, own))
	}
	return sections.String() + flagSection("Other flags", left)
}

func flagSection(heading string, flags []*pflag.Flag) string {
	if len(flags) == 0 {
		return ""
	}
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SortFlags = false
	for _, flag := range flags {
		set.AddFlag(flag)
	}
	return heading + ":\n" + set.FlagUsagesWrapped(helpWidth) + "\n"
}
