package request

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestALiteralIsTakenWholeAndGoesOverEveryOtherSetting(t *testing.T) {
	workspace(t, map[string]string{"a/Chart.yaml": "1.0.0", "text": "from a file"})
	c := prepared(t, Request{
		Charts:     []string{"a"},
		SetLiteral: []string{`one=a,b=c\,{d}`, "two.count=7"},
		SetFile:    []string{"one=text", "three=text"},
		SetString:  []string{"one=string,three=string"},
		Set:        []string{"one=plain,two.count=1,two.size=2"},
	}, "helm3")
	NewWithT(t).Expect(c.Trials[0].Script.Steps[0].Values.JSON).To(MatchJSON(
		`{"one": "a,b=c\\,{d}", "two": {"count": "7", "size": 2}, "three": "from a file"}`))
}
