package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine/live"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/harness/internal/app/diagnose"
	"github.com/seatrial/seatrial/harness/internal/cli/flagbind"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
)

type diagnoseCommand struct {
	Namespace string `flag:"namespace" short:"n" help:"Read the releases of this namespace. The default is the context's."`
	Save      string `flag:"save" help:"Write what was read to this file, without credentials or the releases' values."`
	From      string `flag:"from" help:"Explain a file that --save wrote, and use no cluster."`
	FailOn    string `flag:"fail-on" default:"error" help:"Call a release broken for findings of this severity or above: error, warning or info."`

	allNamespaces bool
	cluster       usersCluster
	limits        live.Limits
	outputs       outputs
}

func newDiagnose() *cobra.Command {
	var c diagnoseCommand
	command := &cobra.Command{
		Use:   "diagnose [RELEASE]",
		Short: "Explain why a release in your cluster is stuck or broken, without changing anything",
		Long: "diagnose reads releases of Helm, Flux and Argo CD from the cluster of kubectl's current context, and explains\n" +
			"them with the rules of check. It can only get, list and watch.\n\n" +
			"A RELEASE is the name of a Helm release, a HelmRelease or an Application. If you name none, it takes all.\n\n" +
			"The exit status is 0 if no release is broken, 1 if one is, 2 if seatrial could not do its work,\n" +
			"and 3 if one is still deploying or could not be seen in full.",
		Example:           "  seatrial diagnose shop -n prod\n  seatrial diagnose -A\n  seatrial diagnose shop --save shop.json",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(command *cobra.Command, args []string) error { return c.run(command, strings.Join(args, "")) },
	}
	flagbind.Bind(command.Flags(), &c)
	flagbind.Bind(command.Flags(), &c.cluster)
	flagbind.Bind(command.Flags(), &c.limits)
	bindAllBut(command, &c.outputs, "report-lcov")
	command.Flags().BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "Read the releases of every namespace.")
	return command
}

func (c *diagnoseCommand) run(command *cobra.Command, name string) error {
	if err := c.check(name); err != nil {
		return err
	}
	snapshot, err := c.snapshot(command, name)
	if err != nil {
		return err
	}
	found, err := diagnose.ReportFailingOn(snapshot, result.Severity(c.FailOn))
	if err != nil {
		return err
	}
	if err := c.outputs.write(command, found); err != nil {
		return err
	}
	if c.Save != "" {
		text, err := diagnose.Save(snapshot)
		if err == nil {
			err = os.WriteFile(c.Save, text, 0o600)
		}
		if err != nil {
			return err
		}
		fmt.Fprint(command.ErrOrStderr(), report.Lines("Saved in "+c.Save+". It holds manifests and the ends of logs, without credentials."))
	}
	return statusOf(found)
}

func (c *diagnoseCommand) check(name string) error {
	errs := []error{c.outputs.check()}
	if !slices.Contains(request.Bars(), result.Severity(c.FailOn)) {
		errs = append(errs, suggest.Unknown("--fail-on", c.FailOn, request.Bars()))
	}
	if c.Save != "" {
		errs = append(errs, checkWritable(c.Save))
	}
	if c.limits.Timeout < 0 || c.limits.Patience < 0 {
		errs = append(errs, errors.New("--timeout and --patience cannot be negative"))
	}
	if c.From != "" && (name+c.Namespace+c.Save != "" || c.allNamespaces || c.limits != live.Limits{}) {
		errs = append(errs, errors.New("--from explains the file as it was saved: it takes no RELEASE, -n, -A, --timeout, --patience or --save"))
	}
	if problems := validation.IsDNS1123Label(c.Namespace); c.Namespace != "" && len(problems) > 0 {
		errs = append(errs, fmt.Errorf("%q cannot be the name of a namespace", c.Namespace))
	}
	if strings.Contains(name, "/") {
		errs = append(errs, fmt.Errorf("%q cannot be the name of a release: give its name alone, and its namespace with -n", name))
	}
	return errors.Join(errs...)
}

func (c *diagnoseCommand) snapshot(command *cobra.Command, name string) (*live.Snapshot, error) {
	if c.From != "" {
		return diagnose.Load(c.From)
	}
	config, asked, err := c.cluster.connect(c.Namespace)
	if err != nil {
		return nil, err
	}
	asked.Name, asked.Limits = name, c.limits
	where := "namespace " + asked.Namespace
	if c.allNamespaces {
		asked.Namespace, where = "", "all namespaces"
	}
	fmt.Fprint(command.ErrOrStderr(), report.Lines(fmt.Sprintf("Reading %s of context %s.", where, asked.Context)))
	return live.Read(command.Context(), config, asked)
}
