package manifest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/timeline"
)

// Annotations that make an object a hook.
const (
	HelmHook = "helm.sh/hook"
	ArgoHook = "argocd.argoproj.io/hook"

	helmWeight = "helm.sh/hook-weight"
)

// sourceComment starts with a literal, and not with ^, which would be tried at every byte.
var sourceComment = regexp.MustCompile(`\n# Source: (.+)`)

// Parse reads YAML documents. Each comes from the file in its "# Source:" comment,
// else from source; both start with the chart's name, as Helm writes them.
func Parse(text, source string) (Manifest, error) { return parse(text, source, true) }

// ParseFile reads one file of a chart. A "# Source:" comment in it is its author's, and not Helm's.
func ParseFile(text, source string) (Manifest, error) { return parse(text, source, false) }

func parse(text, source string, fromHelm bool) (Manifest, error) {
	var objects Manifest
	documents := kyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text)))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, err
		}
		if fromHelm {
			if comment := sourceComment.FindSubmatch(append([]byte("\n"), document...)); comment != nil {
				source = strings.TrimSpace(string(comment[1]))
			}
		}
		_, template, _ := strings.Cut(source, "/")
		bodies, repeats, err := decode(document)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		for _, body := range bodies {
			object := New(body, template)
			if repeats {
				object.RepeatedKeys = repeatedKeys(body, document)
			}
			objects = append(objects, object)
		}
	}
}

// decode gives the objects of one document: none if it is empty, several if it is a List. Repeats says that a mapping may have a key twice.
func decode(document []byte) (bodies []*unstructured.Unstructured, repeats bool, err error) {
	// Reading YAML is most of the cost of a rendering, so a sound document is read only once.
	data, err := yaml.YAMLToJSONStrict(document)
	if repeats = err != nil; repeats {
		if data, err = yaml.YAMLToJSON(document); err != nil {
			return nil, false, err
		}
	}
	body := &unstructured.Unstructured{}
	if err := kjson.Unmarshal(data, &body.Object); err != nil || len(body.Object) == 0 {
		return nil, false, err
	}
	if items, written := body.Object["items"]; written && items == nil && strings.HasSuffix(body.GetKind(), "List") {
		return nil, false, nil
	}
	if !body.IsList() {
		return []*unstructured.Unstructured{body}, repeats, nil
	}
	list, err := body.ToList()
	if err != nil {
		return nil, false, err
	}
	for i := range list.Items {
		bodies = append(bodies, &list.Items[i])
	}
	return bodies, repeats, nil
}

// New describes a body that a template has rendered. The body must not change afterwards.
func New(body *unstructured.Unstructured, template string) Object {
	text := Object{Body: body}.Text
	annotation := func(key string) string { return text("metadata", "annotations", key) }
	object := Object{
		Ref:            timeline.NewRef(body.GetKind(), body.GetName()),
		Template:       template,
		HelmHooks:      commaList(strings.ToLower(annotation(HelmHook))),
		ArgoHooks:      commaList(annotation(ArgoHook)),
		DeletePolicies: commaList(annotation("helm.sh/hook-delete-policy") + "," + annotation("argocd.argoproj.io/hook-delete-policy")),
		UnknownHook:    hasUnknownHook(body),
		Keep:           annotation("helm.sh/resource-policy") == "keep",
		PodWeight:      text("spec", "template", "metadata", "annotations", helmWeight),
		Body:           body,
		Fields:         FieldsOf(body.Object),
	}
	encoded, _ := json.Marshal(body.Object) // it was decoded from JSON
	object.Size = len(encoded)
	// Every engine reads a weight that is no number as zero.
	object.Weight, _ = strconv.Atoi(annotation(helmWeight))
	object.Wave = object.Weight
	if wave, err := strconv.Atoi(annotation(SyncWave)); err == nil {
		object.Wave = wave
	}
	pod := podSpec(body)
	object.pod, object.podOf, object.derived = pod, body, &derived{body: body}
	if pod != nil {
		object.Needs, object.ReadsAtStart = Needs(pod), readsAtStart(pod)
		object.Account = pod.ServiceAccountName
	}
	return object
}
