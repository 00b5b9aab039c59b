package live

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe"
	"github.com/seatrial/seatrial/harness/timeline"
)

// logLimit bounds the wait for one log. The API server waits much longer for a node that is down.
const logLimit = 5 * time.Second

type wantedLog struct {
	observe.LogSource
	release *Release
	text    string
	err     error
}

// readLogs reads those of one pod for each workload or Job that is in trouble, and then the addresses that they call for.
func (r *reader) readLogs(ctx context.Context, live *Index) error {
	var wanted []*wantedLog
	var troubled []*Release
	for _, found := range r.snapshot.Releases {
		g, err := live.gather(found)
		if err != nil {
			return err
		}
		if !g.inTrouble() && !g.hasFailedPods() {
			continue
		}
		troubled = append(troubled, found)
		g.withholdMessages()
		for _, body := range g.telling() {
			pod, err := kube.As[corev1.Pod](body)
			if err != nil {
				return err
			}
			for _, source := range observe.LogSources(pod) {
				if g.mayPrintUnknownSecret(body) {
					found.Unlogged = including(found.Unlogged, "the logs of pods that use Secrets (without the Secrets, it cannot take their values out)")
				} else {
					wanted = append(wanted, &wantedLog{LogSource: source, release: found})
				}
			}
		}
	}
	r.learnValuesFrom(ctx, troubled)
	r.snapshot.Logs = map[string]string{}
	for _, log := range each(wanted, func(log *wantedLog) *wantedLog {
		ctx, cancel := context.WithTimeout(ctx, logLimit)
		defer cancel()
		log.text, log.err = log.Read(ctx, r.client.Typed.CoreV1())
		return log
	}) {
		switch {
		case log.err == nil:
			r.snapshot.Logs[log.Key()] = log.text
		case apierrors.IsForbidden(log.err):
			log.release.Unlogged = including(log.release.Unlogged, fmt.Sprintf("pods/log in namespace %s (forbidden)", log.Namespace))
		case !apierrors.IsNotFound(log.err) && !apierrors.IsBadRequest(log.err): // the container has been replaced meanwhile
			log.release.Unlogged = including(log.release.Unlogged, fmt.Sprintf("the log of Pod/%s (%s)", log.Pod, log.err))
		}
	}
	return r.readAddresses(ctx, live, troubled)
}

// telling lists the pods whose logs the rules read: those that stand for an unready workload, and the last failed one of each Job.
func (g *gathered) telling() (pods []*unstructured.Unstructured) {
	var refs, told []timeline.Ref
	for _, pod := range facts.Of(g.Evidence).UnreadyPods() {
		refs = append(refs, pod.Ref)
	}
	for _, event := range slices.Backward(g.Events) {
		pod, _ := g.Live.Find(event.Object)
		if event.Verb == timeline.Failed && pod.Pod != nil && !slices.Contains(told, pod.Subject()) {
			refs, told = including(refs, pod.Ref), append(told, pod.Subject())
		}
	}
	for _, ref := range refs {
		if id, known := g.names.Lookup(ref); known && g.byIdentity[id] != nil {
			pods = append(pods, g.byIdentity[id])
		}
	}
	return pods
}

// mayPrintUnknownSecret holds for a pod that is given a Secret which could not be read.
func (g *gathered) mayPrintUnknownSecret(pod *unstructured.Unstructured) bool {
	if _, unseen := gapIn(g.Gaps, secretKind, pod.GetNamespace()); !unseen {
		return false
	}
	for path := range manifest.FieldsOf(pod.Object) {
		if secretReference.MatchString(path) {
			return true
		}
	}
	return false
}

var secretReference = regexp.MustCompile(`\.(secretKeyRef|secretRef|secret)\.`)

// withholdMessages removes what such pods' containers said as they ended, which may be the end of their log.
func (g *gathered) withholdMessages() {
	for _, body := range g.own {
		if body.GetKind() == podKind.Kind && g.mayPrintUnknownSecret(body) {
			removeExitMessages(body.Object["status"])
		}
	}
}

func removeExitMessages(tree any) {
	eachMapping(tree, func(fields map[string]any) {
		// The message of a container that could not start is the runtime's.
		if _, isExit := fields["exitCode"]; isExit && fields["reason"] != "StartError" {
			delete(fields, "message")
		}
	})
}

func (r *reader) readAddresses(ctx context.Context, live *Index, troubled []*Release) error {
	for _, found := range troubled {
		g, err := live.gather(found)
		if err != nil {
			return err
		}
		if len(facts.Of(g.Evidence).SilentAddresses()) == 0 {
			continue
		}
		for _, service := range (query{kind: serviceKind, everywhere: true}).list(ctx, r.client).objects {
			addresses, _, _ := unstructured.NestedStringSlice(service.Object, "spec", "clusterIPs")
			r.snapshot.ClusterIPs = append(r.snapshot.ClusterIPs, addresses...)
		}
		break
	}
	return nil
}
