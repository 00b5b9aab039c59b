package kubetest

import (
	"context"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/watch"
)

func (c *Cluster) listOrWatch(r call) (any, error) {
	selects, err := r.selector()
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	var present []change
	for _, at := range c.keys(r.at) {
		if found := (change{at, watch.Added, c.objects[at]}); selects(found) {
			present = append(present, found)
		}
	}
	// The empty object gives the kind that the client asked for, and the place for the resourceVersion.
	marker := &unstructured.Unstructured{}
	marker.SetGroupVersionKind(r.at.kind.GroupVersionKind)
	marker.SetResourceVersion(strconv.Itoa(len(c.changes)))
	if r.Verb == "list" {
		items := []any{}
		for _, found := range present {
			items = append(items, r.show(found.object))
		}
		list := &unstructured.Unstructured{Object: r.show(marker)}
		list.SetKind(list.GetKind() + "List")
		list.Object["items"] = items
		return list.Object, nil
	}

	query := r.http.URL.Query()
	since, _ := strconv.Atoi(query.Get("resourceVersion"))
	switch {
	case query.Get("sendInitialEvents") == "true":
		marker.SetAnnotations(map[string]string{"k8s.io/initial-events-end": "true"})
		present, since = append(present, change{r.at, watch.Bookmark, marker}), len(c.changes)
	case since == 0:
		since = len(c.changes)
	default:
		present = nil
	}
	return c.stream(r, present, since, selects), nil
}

func (r call) selector() (func(change) bool, error) {
	query := r.http.URL.Query()
	byLabel, err := labels.Parse(query.Get("labelSelector"))
	if err != nil {
		return nil, err
	}
	byField, err := fields.ParseSelector(query.Get("fieldSelector"))
	return func(candidate change) bool {
		values := fields.Set{}
		for _, requirement := range byField.Requirements() {
			values[requirement.Field], _, _ = unstructured.NestedString(candidate.object.Object, strings.Split(requirement.Field, ".")...)
		}
		return r.at.matches(candidate.at) && byField.Matches(values) && byLabel.Matches(labels.Set(candidate.object.GetLabels()))
	}, err
}

// stream sends the first events, and then the selected changes after a resourceVersion, until the client leaves.
func (c *Cluster) stream(r call, first []change, since int, selects func(change) bool) io.ReadCloser {
	ctx, stop := context.WithCancel(r.http.Context())
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	send := func(event change) {
		if json.NewEncoder(writer).Encode(map[string]any{"type": event.verb, "object": r.show(event.object)}) != nil {
			stop()
		}
	}
	go func() {
		for _, event := range first {
			send(event)
		}
		for ctx.Err() == nil {
			c.mu.Lock()
			fresh, changed := c.changes[since:], c.changed
			c.mu.Unlock()
			since += len(fresh)
			for _, event := range fresh {
				if selects(event) {
					send(event)
				}
			}
			select {
			case <-ctx.Done():
			case <-changed:
			}
		}
	}()
	return watchBody{reader, stop}
}

type watchBody struct {
	io.Reader
	stop context.CancelFunc
}

func (b watchBody) Close() error {
	b.stop()
	return nil
}
