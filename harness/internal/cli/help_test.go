package cli

import (
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"
)

func TestHelpListsEveryFlagOnce(t *testing.T) {
	for _, command := range newRoot().Commands() {
		_, help, _ := run(t, command.Name(), "--help")
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			listed := regexp.MustCompile(`(?m)^  (-\w,|   ) --`+flag.Name+` `).FindAllString(help, -1)
			want := HaveLen(1)
			if flag.Name == "record" || flag.Name == "snapshots" {
				want = BeEmpty() // only our own tests need them
			}
			NewWithT(t).Expect(listed).To(want, "%s --%s", command.Name(), flag.Name)
		})
	}
}

func TestCheckHelpStartsWithExamplesAndTheCommonFlags(t *testing.T) {
	_, help, _ := run(t, "check", "--help")
	NewWithT(t).Expect(help).To(MatchRegexp(`Examples:\n(  seatrial check .*\n){3}\nCommon flags:\n  -f, --values(?s:.*)\nAn existing cluster:\n`))
}
