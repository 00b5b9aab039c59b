package cli

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	kubeyaml "sigs.k8s.io/yaml"
)

// A snapshot neither signs nor pushes, so only a tag would show these faults.
func TestAReleaseNeedsNoKeyAndPushesPlainImages(t *testing.T) {
	g := NewWithT(t)
	type signer struct{ Args []string }
	var config struct {
		Signs       []signer
		DockerSigns []signer `json:"docker_signs"`
		Dockers     []struct {
			Flags []string `json:"build_flag_templates"`
		}
	}
	text, err := os.ReadFile("../../../.goreleaser.yaml")
	g.Expect(errors.Join(err, kubeyaml.Unmarshal(text, &config))).To(Succeed())
	keyless := HaveEach(HaveField("Args", And(ContainElement("--yes"), Not(ContainElement(HavePrefix("--key"))))))
	g.Expect(config.Signs).To(keyless)
	g.Expect(config.DockerSigns).To(keyless)
	g.Expect(config.Dockers).To(HaveEach(HaveField("Flags", ContainElements("--provenance=false", "--sbom=false"))))
}

func TestNoActionRunsOnNode20(t *testing.T) {
	g := NewWithT(t)
	firstOnNode24 := map[string]int{"checkout": 5, "setup-go": 6, "cache": 5, "upload-artifact": 6, "download-artifact": 7}
	files, err := filepath.Glob("../../../.github/workflows/*.yaml")
	g.Expect(files, err).NotTo(BeEmpty())
	for _, file := range append(files, "../../../.github/actions/seatrial/action.yml", "../../../docs/examples/workflow.yaml") {
		text, err := os.ReadFile(file)
		g.Expect(err).NotTo(HaveOccurred())
		for _, use := range regexp.MustCompile(`uses: actions/([\w-]+)\S*@v(\d+)`).FindAllStringSubmatch(string(text), -1) {
			g.Expect(firstOnNode24).To(HaveKey(use[1]), file)
			g.Expect(strconv.Atoi(use[2])).To(BeNumerically(">=", firstOnNode24[use[1]]), file+": "+use[0])
		}
	}
}
