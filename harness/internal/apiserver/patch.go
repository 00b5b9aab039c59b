package apiserver

import (
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// patched is the body that the server comes to when a client patches the stored object, or creates it.
func (r *resource) patched(stored *unstructured.Unstructured, w Write) (*unstructured.Unstructured, error) {
	if stored != nil {
		return nil, errors.ErrUnsupported
	}
	return w.Body, nil
}
