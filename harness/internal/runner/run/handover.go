package run

// otherEngine names the engine of a step that the run's own engine does not take. It is empty for every other step.
func (r *Run) otherEngine(int) string { return "" }
