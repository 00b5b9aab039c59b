package evidence

// HandOver is what is known of a step that takes over a release from another engine.
type HandOver struct{}

// Interruption is what is known of a step whose first try was killed.
type Interruption struct{}
