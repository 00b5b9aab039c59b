package manifest

// Issue is a mistake in an object and how to fix it.
type Issue struct {
	Problem string `json:"problem"`
	Fix     string `json:"fix"`
	// Refusal matches the message of an engine that fails on this issue. Some engines let some issues pass.
	Refusal string `json:"refusal"`
	// Passing says what an engine that lets it pass does, and which refuse it.
	Passing string `json:"passing,omitempty"`
}

