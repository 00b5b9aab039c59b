package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/redact/redacttest"
)

// everyOutput lints with every format switched on, and gives the texts by name.
func everyOutput(t *testing.T, args ...string) (status int, outputs map[string]string) {
	folder, formats := t.TempDir(), []string{"json", "html", "junit", "markdown", "sarif"}
	args = append([]string{"lint", "-v", "--annotate", "--engines=helm3"}, args...)
	for _, format := range formats {
		args = append(args, "--report-"+format+"="+filepath.Join(folder, format))
	}
	status, stdout, stderr := run(t, args...)
	outputs = map[string]string{"stdout": stdout, "stderr": stderr}
	for _, format := range formats {
		data, err := os.ReadFile(filepath.Join(folder, format))
		NewWithT(t).Expect(err).NotTo(HaveOccurred(), stderr)
		outputs[format] = string(data)
	}
	return status, outputs
}

func TestNoOutputOfLintShowsACredential(t *testing.T) {
	const objects = "{{ range .Values.objects }}\n---\n{{ toYaml . }}\n{{ end }}"
	charts := []string{
		chartOf(t, map[string]string{"templates/a.yaml": `{{ fail (printf "refused %s" .Values.first) }}`}),
		chartOf(t, map[string]string{"templates/a.yaml": objects, "values.schema.json": `{"properties": {"first": {"pattern": "^-$"}}}`}),
		chartOf(t, map[string]string{"templates/a.yaml": objects + "\n" + object("v1", "ConfigMap", "a", `  labels: {a: {{ printf "%s?" .Values.first | quote }} }`)}),
		// Helm warns of a value that takes the place of a table.
		chartOf(t, map[string]string{"templates/a.yaml": "{{ .Values.first.a }}", "values.yaml": "first: {a: b}"}),
	}
	for seed := range 5 * redacttest.Holders {
		leak := redacttest.Draw(2000 + seed)
		status, outputs := everyOutput(t, charts[(seed+seed/redacttest.Holders)%len(charts)],
			"--set-json=objects=["+strings.Join(leak.Objects, ",")+"]", "--set-literal=first="+leak.Credential)
		NewWithT(t).Expect(status).To(Equal(1), "%s", leak)
		leak.ExpectHidden(t, outputs)
	}
}

// A password may be any word of a report. The report must then be the same as with another password.
func TestNoOutputOfLintChangesWithAPasswordThatItDoesNotQuote(t *testing.T) {
	login := object("v1", "Secret", "login", "stringData:\n  password: {{ quote .Values.password }}\n  first: {{ quote .Values.first }}")
	charts := []string{
		chartOf(t, map[string]string{
			"values.yaml":                   "gateway: {user: admin}",
			"templates/gateway/secret.yaml": login,
			"templates/gateway/config.yaml": object("v1", "ConfigMap", "settings", `data: {port: "{{ .Values.gateway.service.port }}"}`),
		}),
		chartOf(t, map[string]string{
			"templates/secret.yaml": login + `{{ required "give the name of a database server" .Values.server }}`,
		}),
		chartOf(t, map[string]string{
			"templates/secret.yaml":     login,
			"templates/deployment.yaml": deployment("replicas: 1", "ports: [{containerPort: 5433}]\n          readinessProbe: {tcpSocket: {port: 5432}}"),
			"templates/hooks/job.yaml":  job("migrate", "envFrom: [{secretRef: {name: login}}]", "helm.sh/hook: pre-install"),
		}),
	}
	varying := regexp.MustCompile(`[0-9a-f]{12,}|\d+(\.\d+)?m?s\b`) // digests and times
	random, values := rand.New(rand.NewPCG(1, 2)), filepath.Join(t.TempDir(), "given.yaml")
	for _, chart := range charts {
		t.Chdir(filepath.Dir(chart))
		with := func(word string) map[string]string {
			NewWithT(t).Expect(os.WriteFile(values, fmt.Appendf(nil, "{password: %q, first: %[1]q}", word), 0o600)).To(Succeed())
			_, outputs := everyOutput(t, "app", "-f", values)
			for name, text := range outputs {
				outputs[name] = varying.ReplaceAllString(text, "")
			}
			return outputs
		}
		want := with("Unquoted1")
		NewWithT(t).Expect(want["json"]).To(And(ContainSubstring(`"text"`), Not(ContainSubstring("[secret]"))))
		words := regexp.MustCompile(`[A-Za-z]{3,}|\d{4}`).FindAllString(want["stdout"], -1)
		slices.Sort(words)
		words = slices.Compact(words)
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		for _, word := range words[:min(len(words), 20)] {
			for name, text := range with(word) {
				if text != want[name] {
					t.Errorf("with the password %q, %s has: %s", word, name, regexp.MustCompile(`.*\[secret\].*`).FindString(text))
				}
			}
		}
	}
}
