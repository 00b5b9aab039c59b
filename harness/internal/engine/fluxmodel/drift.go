package fluxmodel

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/fluxcd/pkg/ssa/jsondiff"
	"github.com/fluxcd/pkg/ssa/normalize"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// startDrift corrects drift now and then once an interval, until stopDrift.
func (r *release) startDrift(ctx context.Context, spec *helmv2.HelmRelease) error {
	transport := helmsdk.NewRevocableTransport(manager)
	getter, err := helmsdk.NewGetter(r.caller.Config, r.target.Namespace, transport)
	if err != nil {
		return err
	}
	cluster, err := client.New(getter.Config, client.Options{Mapper: getter.Mapper})
	if err != nil {
		return err
	}
	desired, err := r.desiredObjects(cluster)
	if err != nil {
		return err
	}
	ignored := ignoreRules(spec.GetDriftDetection().Ignore)
	// Like the controller, it tries again at the next interval after a refusal. The transport keeps a real fault.
	_ = correctDrift(ctx, cluster, desired, ignored)
	var loop sync.WaitGroup
	loop.Go(func() {
		for kube.Sleep(transport.Context(), spec.Spec.Interval.Duration) == nil {
			_ = correctDrift(transport.Context(), cluster, desired, ignored)
		}
	})
	r.stopDrift = func() error {
		transport.Revoke()
		loop.Wait()
		if err := transport.Fault(); err != nil {
			return fmt.Errorf("the API server could not be reached to look for drift: %w", err)
		}
		return nil
	}
	return nil
}

// desiredObjects is the stored manifest as Helm applies it. Hooks are no part of it.
func (r *release) desiredObjects(cluster client.Client) ([]*unstructured.Unstructured, error) {
	latest, err := r.Latest()
	if latest == nil {
		return nil, err
	}
	objects, err := manifest.Parse(latest.Manifest, "")
	if err != nil {
		return nil, err
	}
	desired := make([]*unstructured.Unstructured, len(objects))
	for i, object := range objects {
		body := object.Body
		if namespaced, _ := cluster.IsObjectNamespaced(body); namespaced && body.GetNamespace() == "" {
			body.SetNamespace(r.target.Namespace)
		}
		for _, ownership := range [][3]string{
			{"labels", "app.kubernetes.io/managed-by", "Helm"},
			{"annotations", "meta.helm.sh/release-name", r.target.Name},
			{"annotations", "meta.helm.sh/release-namespace", r.target.Namespace},
		} {
			if err := unstructured.SetNestedField(body.Object, ownership[2], "metadata", ownership[0], ownership[1]); err != nil {
				return nil, err
			}
		}
		desired[i] = body
	}
	return desired, normalize.UnstructuredListWithScheme(desired, cluster.Scheme())
}

func ignoreRules(written []helmv2.IgnoreRule) (rules jsondiff.IgnoreRules) {
	for _, rule := range written {
		own := jsondiff.IgnoreRule{Paths: rule.Paths}
		if t := rule.Target; t != nil {
			own.Selector = &jsondiff.Selector{
				Group: t.Group, Version: t.Version, Kind: t.Kind, Namespace: t.Namespace, Name: t.Name,
				AnnotationSelector: t.AnnotationSelector, LabelSelector: t.LabelSelector,
			}
		}
		rules = append(rules, own)
	}
	return rules
}

func correctDrift(ctx context.Context, cluster client.Client, desired []*unstructured.Unstructured, ignored jsondiff.IgnoreRules) error {
	owner := client.FieldOwner(manager)
	exempt := jsondiff.ExclusionSelector{helmv2.DriftDetectionMetadataKey: helmv2.DriftDetectionDisabledValue}
	differences, err := jsondiff.UnstructuredList(ctx, cluster, desired, jsondiff.FieldOwner(manager), exempt, ignored, jsondiff.Rationalize(true))
	if err != nil {
		return err
	}
	for _, difference := range differences {
		object, _ := difference.DesiredObject.DeepCopyObject().(client.Object)
		switch difference.Type {
		case jsondiff.DiffTypeCreate:
			err = cluster.Create(ctx, object, owner)
		case jsondiff.DiffTypeUpdate:
			var patch []byte
			if patch, err = json.Marshal(difference.Patch); err == nil {
				err = cluster.Patch(ctx, object, client.RawPatch(types.JSONPatchType, patch), owner)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
