package cli

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// workTree is the working directory, which holds a sound chart.
type workTree struct {
	*WithT
	t *testing.T
}

func newWorkTree(t *testing.T) workTree {
	w := workTree{NewWithT(t), t}
	t.Chdir(t.TempDir())
	moveCache(t, t.TempDir())
	w.chart("charts/app", "")
	return w
}

func (w workTree) write(name, text string) { write(w.t, ".", map[string]string{name: text}) }

func (w workTree) chart(folder, dependency string) {
	w.write(folder+"/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0, dependencies: ["+dependency+"]}")
}

// lints expects a status, and gives all that was printed as one line.
func (w workTree) lints(status int, args ...string) string {
	var out bytes.Buffer
	got := Main(append([]string{"lint", "--offline", "--engines=helm3"}, args...), &out, &out)
	text := strings.Join(strings.Fields(out.String()), " ")
	w.Expect(got).To(Equal(status), text)
	return text
}

func TestOfflineAsksOnlyLoopback(t *testing.T) {
	w := newWorkTree(t)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) { _, _ = out.Write([]byte(`{"required": ["wanted"]}`)) }))
	defer server.Close()
	const refusal = "seatrial is offline"
	w.lints(0, "--values", server.URL+"/values.yaml")
	w.Expect(w.lints(2, "--values", "https://files.invalid/values.yaml")).To(ContainSubstring(refusal))
	w.Expect(w.lints(2, "oci://registry.invalid/app")).To(ContainSubstring(refusal))

	w.write("charts/app/values.schema.json", `{"$ref": "`+server.URL+`/schema.json"}`)
	w.Expect(w.lints(1)).To(ContainSubstring("wanted"))
	w.write("charts/app/values.schema.json", `{"$ref": "https://files.invalid/schema.json"}`)
	w.Expect(w.lints(2)).To(ContainSubstring(refusal))

	w.chart("charts/app", "{name: db, version: 1.0.0, repository: 'https://charts.invalid'}")
	w.Expect(w.lints(2)).To(ContainSubstring(refusal))
}
