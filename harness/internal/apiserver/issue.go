package apiserver

// Issue is a mistake in an object and how to fix it. It quotes no value that might be a secret.
type Issue struct {
	Problem string `json:"problem"`
	Fix     string `json:"fix"`
	// Field is the path in Fields of what is at fault, or the start of one. It is empty for the object as a whole.
	Field string `json:"field,omitempty"`
	// Refusal matches the message of an engine that fails on this issue. Some engines let some issues pass.
	Refusal   string  `json:"refusal"`
	RefusedBy Refuser `json:"refusedBy,omitempty"`
	// Passing says what an engine that lets it pass does, and which refuse it.
	Passing string `json:"passing,omitempty"`
	// OfNull marks an issue that the object has only where its nulls reach the API server.
	OfNull bool `json:"ofNull,omitempty"`
}

// Refuser is the part of a deployment that fails on an issue.
type Refuser string

// What can refuse an object.
const (
	APIServer       Refuser = "" // under every engine
	ServerSideApply Refuser = "server-side-apply"
	Kustomize       Refuser = "kustomize"
	// OwnSchema is server-side apply, if the object's CRD says so.
	OwnSchema Refuser = "own-schema"
	// ByName is whatever looks for an object by its name before it is created.
	ByName Refuser = "by-name"
	// Helm4Adoption is Helm 4's look at whether a new ordinary resource exists already.
	Helm4Adoption Refuser = "helm4-adoption"
	// ServerSideSync is Argo CD, where it applies on the server.
	ServerSideSync Refuser = "server-side-sync"
)
