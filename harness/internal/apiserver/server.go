// Package apiserver says, with no cluster, what the API server would store for a write, or why it would refuse it.
// It runs the API server's own code, and is the only package that imports k8s.io/kubernetes, which promises no stable API.
package apiserver

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Server is the API server of one version of Kubernetes, with some CRDs. It holds no objects, and is safe for concurrent use.
type Server struct {
	// minor is 0 if the version is not known. The server is then the newest, and serves every API that it has code for.
	minor int
	crds  map[schema.GroupKind]manifest.Object
}

// New takes a version such as v1.34.3, and finds the CRDs among the objects. Of two for one kind, the later holds.
func New(kubernetes string, objects manifest.Manifest) Server {
	s := Server{minor: minorOf(kubernetes), crds: map[schema.GroupKind]manifest.Object{}}
	for _, o := range objects {
		if o.IsCRD() {
			s.crds[o.Defines()] = o
		}
	}
	return s
}

// Method is how a client sends an object.
type Method string

// The methods. Where nothing is stored yet, all but ServerSide create the object.
const (
	Whole      Method = "whole"       // a create or a replace
	ServerSide Method = "server-side" // server-side apply
	ThreeWay   Method = "three-way"   // Helm's patch from the client
	ClientSide Method = "client-side" // kubectl apply
)

// Write is one request to store an object. The server changes none of its parts.
type Write struct {
	Body *unstructured.Unstructured
	// Namespace holds for a body that names none.
	Namespace string
	Method    Method
	// Manager is the field manager. Only ServerSide needs one. Without one, nobody comes to own a field, which is quicker.
	Manager string
	// Force takes the fields in conflict from their managers.
	Force bool
	// Original is the object as Helm's last revision has it, for ThreeWay.
	Original *unstructured.Unstructured
}

// Answer is the outcome of a write.
type Answer struct {
	// Stored has the defaults and the managed fields. It is nil if there are refusals.
	Stored   *unstructured.Unstructured
	Refusals []Refusal
	// Warnings are in the server's words.
	Warnings []string
	// Dropped lists the unknown fields that the server left out, as it writes their paths.
	Dropped []string
	// Schemaless marks a kind of which only the metadata could be checked.
	Schemaless bool
}

// Write answers a write over the stored object, which is nil if there is none.
func (s Server) Write(stored *unstructured.Unstructured, w Write) Answer {
	defer emulate(s.minor)()
	return s.write(stored, w)
}

// write is for a caller that holds the emulated version.
func (s Server) write(stored *unstructured.Unstructured, w Write) Answer {
	r, refusals := s.resource(w.Body.GroupVersionKind())
	if len(refusals) > 0 {
		return Answer{Refusals: refusals}
	}
	later := s.laterFields(w.Body)
	if len(later) > 0 && w.Method == ServerSide {
		return Answer{Refusals: lists.Map(later, func(path string) Refusal { return Refusal{Reason: UnknownField, Field: path} })}
	}
	w.Body = without(w.Body, later)
	answer := r.answer(stored, w)
	answer.Dropped = append(answer.Dropped, later...)
	if warning := s.deprecation(r.kind); warning != "" {
		answer.Warnings = append(answer.Warnings, warning)
	}
	return answer
}

// resource finds what serves a kind. The caller must hold the emulated version.
func (s Server) resource(kind schema.GroupVersionKind) (*resource, []Refusal) {
	if crd, defined := s.crds[kind.GroupKind()]; defined && manifest.IsCustomGroup(kind.Group) {
		return s.definedResource(crd, kind)
	}
	if refusals := s.unserved(kind); len(refusals) > 0 {
		return nil, refusals
	}
	if r, known := builtInResource(kind); known {
		return r, nil
	}
	return schemalessResource(kind), nil
}
