package evidence

// Record is the engine's own record of a live release.
type Record struct{}
