package apiserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	genericrequest "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/warning"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// request takes one write through the stages of the server's handler and storage. Admission is left out, since it needs a cluster.
type request struct {
	*resource
	Write
	Answer
	minor int
	// old is the stored object, as the strategy takes it.
	old runtime.Object
}

// AddWarning records a warning of the server's code.
func (r *request) AddWarning(_, text string) { r.Warnings = append(r.Warnings, text) }

// answer is for a caller that holds the emulated version.
func (r *resource) answer(stored *unstructured.Unstructured, w Write) Answer {
	req := &request{resource: r, Write: w, minor: emulated.minor, Answer: Answer{Schemaless: r.schemaless}}
	if r.warning != "" {
		req.AddWarning("", r.warning)
	}
	if err := req.serve(stored); err != nil && len(req.Refusals) == 0 {
		req.Refusals = refusalsOf(err)
	}
	return req.Answer
}

func (r *request) serve(stored *unstructured.Unstructured) (err error) {
	// The server answers a panic with an error too.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the API server's code panics: %v", cause)
		}
	}()
	if stored != nil && r.read != nil {
		if stored, err = r.read(stored); err != nil {
			return err
		}
	}
	if stored != nil {
		if r.old, _, err = r.decode(stored); err != nil {
			return err
		}
	}
	object, err := r.receive(stored)
	if err != nil {
		return err
	}
	if r.Refusals, err = r.liftedRefusals(object, stored); err != nil {
		return err
	}
	if err := r.store(object); err != nil || len(r.Refusals) > 0 {
		return err
	}
	r.Stored, err = r.encode(object)
	return err
}

// receive gives the object that the write asks for, with its defaults and its managed fields.
func (r *request) receive(stored *unstructured.Unstructured) (object runtime.Object, err error) {
	live := r.empty()
	if r.old != nil {
		live = r.old.DeepCopyObject()
	}
	if r.Method == ServerSide {
		return r.apply(live)
	}
	body := r.Body
	if r.Method != Whole {
		if body, err = r.patched(stored, r.Write); err != nil {
			return nil, err
		}
	}
	object, r.Dropped, err = r.decode(body)
	if err != nil && stored != nil && r.Method != Whole && r.goType() != nil {
		object, r.Dropped, err = r.decode(r.converted(body))
	}
	if err != nil || r.Manager == "" {
		return object, err
	}
	m, err := r.merging()
	if err != nil {
		return nil, err
	}
	return m.fields.UpdateNoErrors(live, object, r.Manager), nil
}

// converted is a body as the server reads the result of a strategic patch, where a number may overflow its field.
func (r *request) converted(body *unstructured.Unstructured) *unstructured.Unstructured {
	object := r.goType()
	if runtime.DefaultUnstructuredConverter.FromUnstructured(body.Object, object) != nil {
		return body
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return body
	}
	return &unstructured.Unstructured{Object: content}
}

func (r *request) apply(live runtime.Object) (runtime.Object, error) {
	m, err := r.merging()
	if err != nil {
		return nil, err
	}
	object, err := m.fields.Apply(live, r.Body.DeepCopy(), r.Manager, r.Force)
	if err != nil {
		r.Refusals = m.misfits(r.Body)
	}
	return object, err
}

// misfits lists what keeps a body from being merged: unknown fields, wrong types, and list entries with the same key or none.
func (m merging) misfits(body *unstructured.Unstructured) (found []Refusal) {
	_, err := m.types.ObjectToTyped(body)
	misfits, _ := errors.AsType[typed.ValidationErrors](err)
	for _, misfit := range misfits {
		refusal := Refusal{Reason: Malformed, Field: misfit.Path, Detail: misfit.ErrorMessage}
		if strings.Contains(misfit.ErrorMessage, "field not declared in schema") {
			refusal.Reason = UnknownField
		}
		found = append(found, refusal)
	}
	return found
}

// store completes and validates the object.
func (r *request) store(object runtime.Object) error {
	metadata, err := meta.Accessor(object)
	if err != nil {
		return err
	}
	ctx := r.context(metadata)
	if owners := metadata.GetOwnerReferences(); len(owners) > 1 {
		metadata.SetOwnerReferences(lists.UniqueBy(owners, func(owner metav1.OwnerReference) string { return owner.String() }))
	}
	if r.old == nil {
		rest.WipeObjectMetaSystemFields(metadata)
		rest.FillObjectMetaSystemFields(metadata)
		if prefix := metadata.GetGenerateName(); prefix != "" && metadata.GetName() == "" {
			metadata.SetName(r.strategy.GenerateName(prefix))
		}
	} else {
		oldMetadata, err := meta.Accessor(r.old)
		if err != nil {
			return err
		}
		metadata.SetResourceVersion(cmp.Or(oldMetadata.GetResourceVersion(), "1")) // every engine writes over the latest
	}
	if r.begin != nil {
		if err := r.begin(ctx, object, r.old); err != nil {
			return err
		}
	}
	if r.old == nil {
		err = rest.BeforeCreate(r.strategy, ctx, object)
	} else {
		err = rest.BeforeUpdate(r.strategy, ctx, object, r.old)
	}
	if err != nil {
		return r.takeDespite(ctx, object, err)
	}
	return nil
}

// context has what the server's filters would have put in it.
func (r *request) context(metadata metav1.Object) context.Context {
	ctx := warning.WithWarningRecorder(logr.NewContext(context.Background(), logr.Discard()), r)
	ctx = genericrequest.WithNamespace(ctx, cmp.Or(metadata.GetNamespace(), r.Namespace, metav1.NamespaceDefault))
	return genericrequest.WithRequestInfo(ctx, &genericrequest.RequestInfo{
		IsResourceRequest: true, APIGroup: r.kind.Group, APIVersion: r.kind.Version,
	})
}
