package flux

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/result"
)

// silence is how long the controller may leave a request unanswered before it is taken for broken.
const silence = 2 * time.Minute

// mostStatuses is several times as many as an action goes through, with all its retries.
const mostStatuses = 30 * (1 + mostRetries)

// release acts as a ServiceAccount of its own. The controller cannot be interrupted
// in a wait, so a step is ended by taking that account's rights away.
type release struct {
	*helmsdk.Storage
	*flux
	target    engine.Target
	artifacts []string
	// secrets hold values.
	secrets []string
}

func (r *release) name() string { return r.target.ID }

func (r *release) account() account {
	return account{home: r.home, name: r.name(), target: r.target.Namespace, confined: r.target.Confined}
}

func (r *release) helmReleases() dynamic.ResourceInterface {
	return r.cluster.Client.Dynamic.Resource(helmv2.GroupVersion.WithResource("helmreleases")).Namespace(r.home)
}

func (r *release) externalArtifacts() dynamic.ResourceInterface {
	return r.cluster.Client.Dynamic.Resource(sourcev1.GroupVersion.WithResource("externalartifacts")).Namespace(r.home)
}

func (r *release) Do(ctx context.Context, request engine.Request) (engine.Outcome, error) {
	if err := CheckValues(request.Values); err != nil {
		return engine.Outcome{}, err
	}
	if err := r.request(ctx, request); err != nil {
		return engine.Outcome{}, err
	}
	outcome, last, err := r.await(ctx)
	ending, cancel := engine.AfterEnd(ctx)
	defer cancel()
	_, stalled := last.Conditions[fluxmeta.StalledCondition]
	switch {
	case err != nil && ctx.Err() != nil:
		outcome.Claim, outcome.Message = result.Stuck, last.Conditions[fluxmeta.ReadyCondition].Message
		return outcome, errors.Join(engine.ReportedFault(outcome.Message), r.account().revoke(ending, r.cluster.Client))
	case err != nil:
		return outcome, err
	case outcome.Claim == result.Succeeded:
		r.Accept()
	case !stalled:
		// Else the controller would retry, and write after the step has ended.
		err = kube.Merge(ending, r.helmReleases(), r.name(), `{"spec":{"suspend":true}}`)
	}
	return outcome, err
}

func (r *release) request(ctx context.Context, request engine.Request) error {
	if request.Action == result.Uninstall {
		// A suspended HelmRelease would go without an uninstall.
		resume := fmt.Sprintf(`{"spec":{"suspend":false,"timeout":%q}}`, request.Timeout)
		if err := kube.Merge(ctx, r.helmReleases(), r.name(), resume); err != nil {
			return err
		}
		return r.helmReleases().Delete(ctx, r.name(), metav1.DeleteOptions{})
	}
	helmRelease, err := HelmRelease(r.target, request)
	if err != nil {
		return err
	}
	if err := fitVersion(&helmRelease.Spec, engine.ParseID(string(engine.Flux)+"@"+r.version)); err != nil {
		return err
	}
	if r.retriesByDefault {
		neverRetryForEver(&helmRelease.Spec)
	}
	if err := r.cluster.Client.Apply(ctx, r.home, r.account().objects()...); err != nil {
		return err
	}
	artifact, err := r.publish(ctx, request.Release)
	if err != nil {
		return err
	}
	if len(request.Values.Integers) > 0 {
		secret := referToValues(helmRelease, request.Values)
		r.secrets = append(r.secrets, secret.Name)
		if err := r.cluster.Client.Apply(ctx, r.home, secret); err != nil {
			return err
		}
	}
	helmRelease.Namespace = r.home
	if r.shard != "" {
		helmRelease.Labels = map[string]string{shardLabel: r.shard}
	}
	helmRelease.Annotations = map[string]string{fluxmeta.ReconcileRequestAnnotation: rand.Text()}
	helmRelease.Spec.ServiceAccountName = r.name()
	helmRelease.Spec.ChartRef = &helmv2.CrossNamespaceSourceReference{Kind: sourcev1.ExternalArtifactKind, Name: artifact}
	body, err := kube.ToUnstructured(helmRelease)
	if err != nil {
		return err
	}
	// The Go types leave out a false. It is spelled out as users are advised to, which shows that it changes nothing.
	err = errors.Join(
		unstructured.SetNestedField(body.Object, false, "spec", "suspend"),
		unstructured.SetNestedField(body.Object, helmRelease.Spec.Install.DisableWait, "spec", "install", "disableWait"),
		unstructured.SetNestedField(body.Object, helmRelease.Spec.Upgrade.DisableWait, "spec", "upgrade", "disableWait"),
	)
	if err != nil {
		return err
	}
	return r.cluster.Client.Apply(ctx, r.home, body)
}

// publish gives each chart an ExternalArtifact of its own, so that chart and values change in one write.
func (r *release) publish(ctx context.Context, wanted chart.Release) (string, error) {
	c := wanted.Chart
	published, err := r.Charts.Publish(ctx, c)
	if err != nil {
		return "", err
	}
	name := r.name() + "-" + c.Digest[:8]
	r.artifacts = append(r.artifacts, name)
	artifact := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{}}}
	artifact.SetGroupVersionKind(sourcev1.GroupVersion.WithKind(sourcev1.ExternalArtifactKind))
	artifact.SetName(name)
	if err := r.cluster.Client.Apply(ctx, r.home, artifact); err != nil {
		return "", err
	}
	artifact.Object["status"] = map[string]any{"artifact": map[string]any{
		"url": published.Archive, "path": "chart.tgz", "digest": "sha256:" + published.SHA256,
		"revision": revision(r.target.Options, wanted), "lastUpdateTime": time.Now().UTC().Format(time.RFC3339),
	}}
	_, err = r.externalArtifacts().ApplyStatus(ctx, name, artifact, metav1.ApplyOptions{FieldManager: kube.Manager, Force: true})
	return name, err
}

func (r *release) await(ctx context.Context) (outcome engine.Outcome, last Status, err error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	unanswered := time.AfterFunc(silence, func() { giveUp(fmt.Errorf("helm-controller did not start on the release within %s", silence)) })
	defer unanswered.Stop()
	var statuses []json.RawMessage
	err = kube.Until(ctx, r.helmReleases(), r.name(), func(helmRelease *helmv2.HelmRelease) (bool, error) {
		last = StatusOf(helmRelease)
		if last.Deleting || last.Conditions[fluxmeta.ReadyCondition].Status == metav1.ConditionUnknown {
			unanswered.Stop()
		}
		encoded, err := json.Marshal(last)
		if err != nil {
			return false, err
		}
		if len(statuses) == 0 || !bytes.Equal(statuses[len(statuses)-1], encoded) {
			statuses = append(statuses, encoded)
		}
		if len(statuses) > mostStatuses {
			return false, errors.New("helm-controller works on the release again and again, and gives no verdict")
		}
		outcome, err = Verdict(last)
		return outcome.Claim != "", err
	})
	outcome.Statuses = statuses
	return outcome, last, err
}

// Status is the HelmRelease's.
func (r *release) Status(ctx context.Context) (json.RawMessage, error) {
	helmRelease, err := r.helmReleases().Get(ctx, r.name(), metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return json.Marshal(helmRelease.Object["status"])
}

func (r *release) Close(ctx context.Context) error {
	errs := []error{
		r.account().revoke(ctx, r.cluster.Client),
		kube.Merge(ctx, r.helmReleases(), r.name(), `{"spec":{"suspend":true}}`),
		kube.Discard(ctx, r.helmReleases(), r.name()),
		kube.IgnoreNotFound(r.cluster.Client.Typed.CoreV1().ServiceAccounts(r.home).Delete(ctx, r.name(), metav1.DeleteOptions{})),
	}
	for _, secret := range r.secrets {
		errs = append(errs, kube.IgnoreNotFound(r.cluster.Client.Typed.CoreV1().Secrets(r.home).Delete(ctx, secret, metav1.DeleteOptions{})))
	}
	for _, artifact := range r.artifacts {
		errs = append(errs, kube.IgnoreNotFound(r.externalArtifacts().Delete(ctx, artifact, metav1.DeleteOptions{})))
	}
	return errors.Join(errs...)
}
