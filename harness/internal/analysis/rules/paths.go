package rules

// QuotingPaths adds all the paths as evidence, if Few would leave some of them out of a message.
func (f Finding) QuotingPaths(paths []string) Finding {
	if all := List(paths); all != Few(paths) {
		return f.Quoting("All fields: " + all + ".")
	}
	return f
}
