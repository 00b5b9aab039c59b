// Package compare sends the same mutated objects to apiserver and to a real API server, and counts where their verdicts differ.
package compare

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Options say which writes to make. The same options give the same mutations, whatever the cluster holds.
type Options struct {
	Seed             uint64
	Creates, Updates int
	// Sources are charts and files of manifests, whose objects are mutated too.
	Sources []string
}

const (
	manager = "refusals"
	// updatesEach is how many mutations are tried on one stored object.
	updatesEach = 10
	workers     = 4
)

// comparison is one run.
type comparison struct {
	Options
	// tag is in the name of all that the run sends.
	tag     string
	cluster *cluster
	server  apiserver.Server
	usage   usage
	report  *Report
}

// Run makes the writes, and deletes what it has stored.
func Run(ctx context.Context, config *rest.Config, options Options) (_ *Report, err error) {
	client, err := kube.New(config)
	if err != nil {
		return nil, err
	}
	kubernetes, err := client.Version(ctx, time.Minute)
	if err != nil {
		return nil, err
	}
	samples, err := loadSamples(ctx, kubernetes, options.Sources)
	if err != nil {
		return nil, err
	}
	c := comparison{Options: options, tag: "r" + utilrand.String(4), report: &Report{Kubernetes: kubernetes}}
	c.cluster = &cluster{client: client, namespace: "refusals-" + c.tag}
	defer func() { err = errors.Join(err, c.cluster.cleanUp(ctx)) }()
	if err := c.cluster.create(ctx, object("v1", "Namespace", c.cluster.namespace, nil)); err != nil {
		return nil, err
	}
	if err := c.cluster.supplyOne(ctx, references[0], "default"); err != nil {
		return nil, err
	}
	samples, crds, err := c.define(ctx, samples)
	if err != nil {
		return nil, err
	}
	c.server, c.usage = apiserver.New(kubernetes, crds), usageOf(samples)
	return c.report, c.writeAll(ctx, samples)
}

// define installs the CRDs of the custom resources, in API groups of the run's own, and moves the resources there.
// It leaves out a resource whose CRD is not among the samples. Of two CRDs for one kind, the first holds.
func (c comparison) define(ctx context.Context, samples []sample) (kept []sample, crds manifest.Manifest, err error) {
	definitions := map[schema.GroupKind]*unstructured.Unstructured{}
	for _, s := range slices.Backward(samples) {
		if s.body.GetKind() == crdKind {
			definitions[manifest.New(s.body, "").Defines()] = s.body
		}
	}
	installed := map[*unstructured.Unstructured]bool{}
	for _, s := range samples {
		kind := s.body.GroupVersionKind()
		definition := definitions[kind.GroupKind()]
		if definition == nil {
			if !manifest.IsCustomGroup(kind.Group) {
				kept = append(kept, s)
			}
			continue
		}
		if !installed[definition] {
			installed[definition] = true
			crd := tagged(definition, c.tag)
			makeIdle(crd)
			if err := c.cluster.create(ctx, crd); err != nil {
				return nil, nil, fmt.Errorf("installing the CRD of %s: %w", s, err)
			}
			crds = append(crds, manifest.New(crd, ""))
		}
		s.body.SetAPIVersion(c.tag + "." + s.body.GetAPIVersion())
		kept = append(kept, s)
	}
	for _, crd := range crds {
		err := kube.Retry(ctx, time.Minute, func(context.Context) error {
			_, err := c.cluster.client.ResourceOf(crd.Defines())
			return err
		})
		if err != nil {
			return nil, nil, err
		}
	}
	return kept, crds, nil
}

func (c comparison) writeAll(ctx context.Context, samples []sample) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	all := newDeck(samples)
	for turn := 0; turn < c.Creates && ctx.Err() == nil; turn++ {
		m := mutator{rand.New(rand.NewPCG(c.Seed, uint64(turn))), c.usage}
		group.Go(func() error { return c.create(ctx, all.deal(turn, m.random), m) })
	}
	storable := newDeck(lists.Filter(samples, func(s sample) bool {
		return mayStore(s, c.cluster.resource(s.body.GroupVersionKind()).Namespaced)
	}))
	for turn := 0; turn*updatesEach < c.Updates && ctx.Err() == nil; turn++ {
		m := mutator{rand.New(rand.NewPCG(^c.Seed, uint64(turn))), c.usage}
		group.Go(func() error { return c.update(ctx, storable.deal(turn, m.random), m, fmt.Sprint(c.tag, turn)) })
	}
	group.Go(ctx.Err)
	return group.Wait()
}

var versions = []string{"v1", "v2", "v1alpha1", "v1beta1", "v1beta2", "v1beta3", "v2beta2"}

func (c comparison) create(ctx context.Context, s sample, m mutator) error {
	w := c.write(tagged(s.body, c.tag+"n"), pick(m.random, []apiserver.Method{apiserver.Whole, apiserver.ServerSide}))
	var how string
	if m.random.IntN(50) == 0 {
		kind := s.body.GroupVersionKind().GroupKind().WithVersion(pick(m.random, versions))
		w.Body.SetGroupVersionKind(kind)
		how = "in " + kind.Version
	} else {
		how = m.mutate(w.Body, ".apiVersion", ".kind", ".metadata")
	}
	if name := w.Body.GetName(); name == "" || len(content.IsPathSegmentName(name)) > 0 {
		w.Method = apiserver.Whole // an apply has the name in its URL
	}
	_, err := c.compare(ctx, s, how, nil, w, metav1.DryRunAll)
	return err
}

// update has each server store the sample for itself, so that apiserver gets no help from the cluster's defaults.
func (c comparison) update(ctx context.Context, s sample, m mutator, tag string) (err error) {
	original := tagged(s.body, tag)
	makeIdle(original)
	methods := []apiserver.Method{apiserver.Whole, apiserver.ServerSide}
	if scheme.Scheme.Recognizes(original.GroupVersionKind()) {
		methods = append(methods, apiserver.ThreeWay)
	}
	defer func() { err = errors.Join(err, c.cluster.remove(ctx, original)) }()
	stored, err := c.compare(context.WithoutCancel(ctx), s, "as it is", nil, c.write(original, pick(m.random, methods[:2])))
	if stored == nil {
		return err
	}
	if original.GetKind() == crdKind {
		if err := c.cluster.awaitEstablished(ctx, original); err != nil {
			return err
		}
	}
	for range updatesEach {
		w := c.write(original.DeepCopy(), pick(m.random, methods))
		w.Original = original
		how := m.mutate(w.Body, ".apiVersion", ".kind", ".metadata", ".metadata.name")
		if _, err := c.compare(ctx, s, how, stored, w, metav1.DryRunAll); err != nil {
			return err
		}
	}
	return nil
}

func (c comparison) write(body *unstructured.Unstructured, method apiserver.Method) apiserver.Write {
	return apiserver.Write{Body: body, Namespace: c.cluster.namespace, Method: method, Manager: manager, Force: true}
}

// compare counts one write. If both servers take it, it gives what apiserver would store.
func (c comparison) compare(
	ctx context.Context, s sample, how string, stored *unstructured.Unstructured, w apiserver.Write, dryRun ...string,
) (*unstructured.Unstructured, error) {
	refusal, err := c.cluster.verdict(ctx, w, stored != nil, dryRun...)
	if err != nil {
		return nil, fmt.Errorf("%s, %s: %w", s, how, err)
	}
	answer := c.server.Write(stored, w)
	c.report.add(Outcome{
		Kind: strings.Replace(s.kind(), c.tag+".", "", 1), IsUpdate: stored != nil, Write: fmt.Sprintf("%s, %s, %s", s, w.Method, how),
		Real: refusal, Ours: answer.Refusals,
	})
	if refusal != "" {
		return nil, nil
	}
	return answer.Stored, nil
}
