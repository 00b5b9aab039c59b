package main

import (
	"testing"

	"github.com/Masterminds/semver/v3"
	. "github.com/onsi/gomega"
)

func TestEachDrawHasEnoughBugsAndNoFixIsDrawnTwice(t *testing.T) {
	g := NewWithT(t)
	fixes, err := parseFixes(fixesFile)
	g.Expect(err).NotTo(HaveOccurred())
	commits := map[string]bool{}
	for _, f := range fixes {
		commits[f.commit] = true
	}
	g.Expect(commits).To(HaveLen(len(fixes)))
	for draw := 1; draw <= fixes[len(fixes)-1].draw; draw++ {
		split := halves(fixes, draw)
		g.Expect(len(split["development"])).To(BeNumerically(">=", 30))
		g.Expect(len(split["unseen"])).To(BeNumerically(">=", 30))
	}
}

func TestOnlySmallFixesToOneChartAreCandidates(t *testing.T) {
	log := "\x00aaaaaaaaaaaa1 fix: a port\n\n1\t1\tcharts/a/templates/service.yaml\n" +
		"\x00bbbbbbbbbbbb1 Bugfix\n\n2\t0\ttemplates/_helpers.tpl\n" +
		"\x00cccccccccccc1 add a prefix\n\n1\t1\tcharts/a/templates/service.yaml\n" +
		"\x00dddddddddddd1 fix a lot\n\n20\t1\tcharts/a/templates/service.yaml\n" +
		"\x00eeeeeeeeeeee1 fix both\n\n1\t1\tcharts/a/templates/service.yaml\n1\t1\tcharts/b/templates/service.yaml\n"
	NewWithT(t).Expect(smallFixes("o/n", log)).To(Equal([]fix{
		{repository: "o/n", commit: "aaaaaaaaaaaa", chart: "charts/a"},
		{repository: "o/n", commit: "bbbbbbbbbbbb", chart: "."},
	}))
}

func TestADependencyIsTheNewestReleaseThatIsAllowed(t *testing.T) {
	g := NewWithT(t)
	allowed, err := semver.NewConstraint("1.x.x")
	g.Expect(err).NotTo(HaveOccurred())
	commit, _ := release("commit c\n-version: 1.9.0\n+version: 2.0.0\ncommit b\n+version: \"1.9.0\"\ncommit a\n+version: 1.8.0\n", allowed)
	g.Expect(commit).To(Equal("b"))
}

func TestOnlyWhatTheFixEndsCounts(t *testing.T) {
	stays, ends, chance := complaint{id: "a", cause: "1"}, complaint{id: "a", cause: "2"}, complaint{id: "b", cause: "3"}
	ended := gone([]complaint{stays, ends, ends, chance}, []complaint{stays}, []string{"b"})
	NewWithT(t).Expect(ended).To(Equal([]complaint{ends}))
}
