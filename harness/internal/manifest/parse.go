package manifest

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/util/workqueue"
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
	documents, unread := split(text, source, fromHelm)
	parsed, errs := make([]Manifest, len(documents)), make([]error, len(documents))
	workqueue.ParallelizeUntil(context.Background(), runtime.GOMAXPROCS(0), len(documents), func(i int) {
		parsed[i], errs[i] = documents[i].objects()
	})
	for i, err := range errs {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", documents[i].source, err)
		}
	}
	if unread != nil {
		return nil, unread
	}
	return slices.Concat(parsed...), nil
}

// document is one YAML document, and the file that it came from.
type document struct {
	text   []byte
	source string
}

// split also gives the documents that come before an error.
func split(text, source string, fromHelm bool) (documents []document, _ error) {
	reader := kyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text)))
	for {
		next, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return documents, err
		}
		if fromHelm {
			if comment := sourceComment.FindSubmatch(append([]byte("\n"), next...)); comment != nil {
				source = strings.TrimSpace(string(comment[1]))
			}
		}
		documents = append(documents, document{next, source})
	}
}

// objects gives none for an empty document, and several for a List.
func (d document) objects() (objects Manifest, _ error) {
	// Reading YAML is most of the cost of a rendering, so a sound document is read only once.
	data, err := yaml.YAMLToJSONStrict(d.text)
	mayRepeat := err != nil
	if mayRepeat {
		if data, err = yaml.YAMLToJSON(d.text); err != nil {
			return nil, err
		}
	}
	body := &unstructured.Unstructured{}
	if err := kjson.Unmarshal(data, &body.Object); err != nil || len(body.Object) == 0 {
		return nil, err
	}
	_, template, _ := strings.Cut(d.source, "/")
	switch items, written := body.Object["items"]; {
	case written && items == nil && strings.HasSuffix(body.GetKind(), "List"):
	case body.IsList():
		list, err := body.ToList()
		if err != nil {
			return nil, err
		}
		for i := range list.Items {
			objects = append(objects, New(&list.Items[i], template))
		}
	default:
		objects = Manifest{describe(body, template, data)}
	}
	if mayRepeat {
		for i, object := range objects {
			objects[i].RepeatedKeys = repeatedKeys(object.Body, d.text)
		}
	}
	return objects, nil
}

// New describes a body that a template has rendered. The body must not change afterwards.
func New(body *unstructured.Unstructured, template string) Object {
	return describe(body, template, encode(body))
}

func describe(body *unstructured.Unstructured, template string, encoded []byte) Object {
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
		Size:           len(encoded),
		Body:           body,
		Fields:         FieldsOf(body.Object),
	}
	// Every engine reads a weight that is no number as zero.
	object.Weight, _ = strconv.Atoi(annotation(helmWeight))
	object.Wave = object.Weight
	if wave, err := strconv.Atoi(annotation(SyncWave)); err == nil {
		object.Wave = wave
	}
	pod := podSpec(body)
	object.pod, object.podOf, object.derived = pod, body, &derived{body: body, digest: new(Digest(sha256.Sum256(encoded)))}
	if pod != nil {
		object.Needs, object.ReadsAtStart = Needs(pod), readsAtStart(pod)
		object.Account = pod.ServiceAccountName
	}
	return object
}
