package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/result"
)

// outputs are the files that a command writes beside its text.
type outputs struct {
	JSON     string `flag:"report-json" help:"Write the JSON report to this file."`
	JUnit    string `flag:"report-junit" help:"Write a JUnit report to this file."`
	HTML     string `flag:"report-html" help:"Write an HTML page with the findings and timelines to this file."`
	Markdown string `flag:"report-markdown" help:"Write a Markdown summary to this file."`
	SARIF    string `flag:"report-sarif" help:"Write a SARIF 2.1.0 log, as for GitHub code scanning, to this file."`
	LCOV     string `flag:"report-lcov" help:"Write the branches that --explore reached to this file, in LCOV format."`
	Annotate bool   `flag:"annotate" help:"Print GitHub workflow commands that annotate the chart's templates with the findings."`
}

type output struct {
	file string
	draw func(io.Writer, *result.Report) error
}

func (o *outputs) wanted() []output {
	all := []output{
		{o.JSON, report.JSON}, {o.JUnit, report.JUnit}, {o.HTML, report.HTML}, {o.Markdown, report.Markdown}, {o.SARIF, sarif},
		{o.LCOV, report.LCOV},
	}
	return slices.DeleteFunc(all, func(one output) bool { return one.file == "" })
}

func sarif(w io.Writer, found *result.Report) error {
	rules := report.Rules{}
	for _, rule := range analysis.Rules() {
		rules[rule.ID] = report.Rule{Severity: rule.Severity, Cause: rule.Cause, Fix: rule.Fix}
	}
	return rules.SARIF(w, found)
}

// check finds a bad path before the runs, and not after them.
func (o *outputs) check() (err error) {
	for _, one := range o.wanted() {
		err = errors.Join(err, checkWritable(one.file))
	}
	return err
}

// checkWritable leaves a file that is there as it is.
func checkWritable(file string) error {
	_, missing := os.Stat(file)
	err := os.MkdirAll(filepath.Dir(file), 0o755)
	if err == nil {
		var probe *os.File
		if probe, err = os.OpenFile(file, os.O_WRONLY|os.O_CREATE, 0o644); err == nil {
			err = probe.Close()
		}
	}
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", file, err)
	}
	if missing != nil {
		return os.Remove(file)
	}
	return nil
}

// write saves the files, and then prints the text.
func (o *outputs) write(command *cobra.Command, found *result.Report) (err error) {
	out := command.OutOrStdout()
	for i := range found.Runs {
		found.Runs[i].DefinedIn = cmp.Or(found.Runs[i].DefinedIn, workflowFile())
	}
	for _, one := range o.wanted() {
		var drawn bytes.Buffer
		if drawErr := one.draw(&drawn, found); drawErr != nil {
			return drawErr
		}
		err = errors.Join(err, os.WriteFile(one.file, drawn.Bytes(), 0o644))
	}
	if o.Annotate {
		err = errors.Join(err, report.Annotations(out, found))
	}
	if verbose, _ := command.Flags().GetBool("verbose"); verbose { // the root command defines it
		return errors.Join(err, report.Text(out, found))
	}
	return errors.Join(err, report.Brief(out, found))
}

// workflowFile is the GitHub workflow that runs this command, which defines a run that no other file does. Elsewhere it is empty.
func workflowFile() string {
	workflow, _, _ := strings.Cut(os.Getenv("GITHUB_WORKFLOW_REF"), "@")
	if file, isOwn := strings.CutPrefix(workflow, os.Getenv("GITHUB_REPOSITORY")+"/"); isOwn {
		return file
	}
	return ""
}
