package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// savedLines is how much of each container's log is saved.
const savedLines = 1000

// Save writes what would explain a failure into a new folder under parent, before Close, and returns it. No file holds a credential.
// A part that cannot be read is noted in its place, so that the rest is saved all the same.
func (r *Run) Save(ctx context.Context, parent string) (string, error) {
	if r.release == nil {
		return "", nil
	}
	folder := filepath.Join(parent, r.id)
	files := map[string]string{"events.txt": r.eventsText(ctx), "engine-status.yaml": r.statusText(ctx)}
	for i, step := range r.Steps {
		if step.Evidence.Action.ByEngine() || step.Evidence.Action == result.Apply {
			files[fmt.Sprintf("manifest-%d-%s.yaml", i+1, step.Evidence.Action)] = r.manifestText(step.Evidence.Manifest)
		}
	}
	if at := len(r.Steps); at < len(r.prerendered) {
		files[fmt.Sprintf("manifest-%d-%s.yaml", at+1, r.Script.Steps[at].Action)] = r.manifestText(r.prerendered[at])
	}
	for _, namespace := range r.inventory.Namespaces {
		r.addLogs(ctx, namespace, files)
	}
	errs := []error{os.MkdirAll(filepath.Join(folder, "logs"), 0o700)}
	for name, text := range files {
		errs = append(errs, os.WriteFile(filepath.Join(folder, r.secrets.Name(name)), []byte(text), 0o600))
	}
	return folder, errors.Join(errs...)
}

func (r *Run) eventsText(ctx context.Context) string {
	var text strings.Builder
	for i, step := range r.Steps {
		fmt.Fprintf(&text, "# step %d: %s\n", i+1, r.Script.Steps[i].Action)
		for _, event := range r.secrets.Timeline(step.Timeline()) {
			fmt.Fprintf(&text, "%7.1fs %s\n", event.Seconds, event)
		}
	}
	fmt.Fprintln(&text, "# Kubernetes's own events")
	events, err := r.Cluster.Client.Typed.CoreV1().Events(r.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return text.String() + r.secrets.Foreign(err.Error())
	}
	slices.SortStableFunc(events.Items, func(a, b corev1.Event) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	for _, e := range events.Items {
		object := r.secrets.Name(e.InvolvedObject.Kind + "/" + e.InvolvedObject.Name)
		fmt.Fprintf(&text, "%s %s %s %s: %s\n", e.CreationTimestamp.UTC().Format(time.TimeOnly), e.Type, object, e.Reason, r.secrets.Foreign(e.Message))
	}
	return text.String()
}

func (r *Run) statusText(ctx context.Context) string {
	var status map[string]any
	encoded, err := r.release.Status(ctx)
	if err == nil {
		err = json.Unmarshal(encoded, &status)
	}
	if err != nil {
		return "# " + r.secrets.Foreign(err.Error())
	}
	return r.yamlText(status)
}

func (r *Run) manifestText(objects manifest.Manifest) string {
	var text strings.Builder
	for _, object := range objects {
		fmt.Fprintf(&text, "---\n# Source: %s\n%s", object.Template, r.yamlText(object.Body.Object))
	}
	return text.String()
}

// yamlText redacts first: YAML may fold or escape a value beyond recognition.
func (r *Run) yamlText(tree map[string]any) string {
	text, err := kubeyaml.Marshal(r.secrets.Tree(tree))
	if err != nil {
		return "# " + r.secrets.Foreign(err.Error()) + "\n"
	}
	return string(text)
}

// addLogs covers the pods that are still there. The timeline has the last lines of the others.
func (r *Run) addLogs(ctx context.Context, namespace string, files map[string]string) {
	client := r.Cluster.Client.Typed.CoreV1().Pods(namespace)
	pods, err := client.List(ctx, metav1.ListOptions{})
	if err != nil {
		files["logs/"+namespace+".txt"] = r.secrets.Foreign(err.Error())
		return
	}
	for _, pod := range pods.Items {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if container.State.Waiting != nil && container.RestartCount == 0 && container.LastTerminationState.Terminated == nil {
				continue
			}
			log, err := client.GetLogs(pod.Name, &corev1.PodLogOptions{Container: container.Name, TailLines: new(int64(savedLines))}).DoRaw(ctx)
			if err != nil {
				log = []byte(err.Error())
			}
			files[fmt.Sprintf("logs/%s.%s.log", pod.Name, container.Name)] = r.secrets.Foreign(string(log))
		}
	}
}
