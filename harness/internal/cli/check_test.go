package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// write makes files under a folder. A chart's Chart.yaml may be given as its version alone.
func write(t *testing.T, folder string, files map[string]string) string {
	for name, text := range files {
		file := filepath.Join(folder, name)
		if filepath.Base(name) == "Chart.yaml" && !strings.Contains(text, "name:") {
			text = fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", filepath.Base(filepath.Dir(file)), text)
		}
		NewWithT(t).Expect(errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600))).To(Succeed())
	}
	return folder
}

func TestCheckLeavesToTheClusterWhatItMightCure(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"lookup":             {"templates/a.yaml": `{{ (lookup "v1" "Secret" "a" "b").data.key }}`},
		"an API":             {"templates/a.yaml": `{{ if not (.Capabilities.APIVersions.Has "a.b/v1") }}{{ fail "no" }}{{ end }}`},
		"the target version": {"templates/a.yaml": `{{ if semverCompare "<1.30" .Capabilities.KubeVersion.Version }}{{ fail "no" }}{{ end }}`},
	} {
		files["Chart.yaml"] = "1.0.0"
		status, _, stderr := run(t, "check", write(t, filepath.Join(t.TempDir(), "app"), files), "--engines", "helm3")
		NewWithT(t).Expect(stderr).To(ContainSubstring("1 run: 1 chart"), name)
		NewWithT(t).Expect(status).To(Equal(2), "there is no runtime here")
	}
}

func TestASchemaOutOfReachIsNotBlamedOnTheValues(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	folder := write(t, filepath.Join(t.TempDir(), "app"), map[string]string{"Chart.yaml": "1.0.0", "values.schema.json": `{"$ref": "` + server.URL + `/s.json"}`})
	status, _, stderr := run(t, "check", folder)
	g.Expect(stderr).To(ContainSubstring("--skip-schema-validation"))
	g.Expect(status).To(Equal(2))
	_, _, stderr = run(t, "check", folder, "--skip-schema-validation")
	g.Expect(stderr).To(ContainSubstring("4 runs"))
}
