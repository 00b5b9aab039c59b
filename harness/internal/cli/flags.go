package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/seatrial/seatrial/harness"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/cli/flagbind"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
)

// bindSome gives a command only the named flags of a struct.
func bindSome[T any](command *cobra.Command, options *T, names ...string) {
	all := pflag.NewFlagSet("", pflag.ContinueOnError)
	flagbind.Bind(all, options)
	for _, name := range names {
		command.Flags().AddFlag(all.Lookup(name))
	}
}

// bindAllBut gives a command the flags of a struct, apart from the named ones.
func bindAllBut[T any](command *cobra.Command, options *T, names ...string) {
	all := pflag.NewFlagSet("", pflag.ContinueOnError)
	flagbind.Bind(all, options)
	all.VisitAll(func(flag *pflag.Flag) {
		if !slices.Contains(names, flag.Name) {
			command.Flags().AddFlag(flag)
		}
	})
}

// givenFlags spells the flags that were given and pass the test, as arguments.
func givenFlags(command *cobra.Command, keep func(name string) bool) (arguments []string) {
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed || !keep(flag.Name) {
			return
		}
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for _, value := range values {
			if flag.NoOptDefVal == value && value != "" {
				arguments = append(arguments, "--"+flag.Name)
			} else {
				arguments = append(arguments, "--"+flag.Name+"="+source.WithoutPassword(value))
			}
		}
	})
	return arguments
}

// shapesARun is false for a flag that chooses among runs, or says where results go.
// It is false for those that set values too: each run spells them itself, since they may be secret. So it does --crds, which may be a pipe.
func shapesARun(flag string) bool {
	return !strings.HasPrefix(flag, "report-") && !strings.HasPrefix(flag, "set") && !strings.HasPrefix(flag, "upgrade-set") &&
		!strings.HasPrefix(flag, "explore") && flag != "values" && flag != "crds" &&
		!slices.Contains([]string{"engines", "only", "shard", "repeat", "changed", "all-engines-for", "parallel", "clusters", "annotate", "artifacts", "record", "from", "to", "snapshots", "gitops-var", "output"}, flag)
}

// offerCompletions teaches the shell the words of each flag that has a fixed set, for a command and all below it.
func offerCompletions(command *cobra.Command) {
	for name, words := range map[string][]string{
		"engines": registry.Completions(), "installed-by": registry.Completions(),
		"steps": lists.Strings(checkconfig.Steps()), "keep": {batch.KeepNever, batch.KeepFailed, batch.KeepAlways},
		"fail-on": lists.Strings(request.Bars()), "format": listFormats(), "pod-security": apiserver.PodSecurityLevels(),
	} {
		// It fails only for a command that lacks the flag.
		_ = command.RegisterFlagCompletionFunc(name, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			listed := typed[:strings.LastIndex(typed, ",")+1]
			return lists.Map(words, func(word string) string { return listed + word }), cobra.ShellCompDirectiveNoFileComp
		})
	}
	for _, below := range command.Commands() {
		offerCompletions(below)
	}
}

// completeScenarios leaves a word that starts no built-in name to the shell's own completion of files.
func completeScenarios(_ *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	catalogue, _ := harness.Load()
	for _, s := range catalogue {
		if strings.HasPrefix(s.Name, typed) {
			names = append(names, s.Name)
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}
