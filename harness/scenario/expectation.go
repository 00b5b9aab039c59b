package scenario

import "time"

// Expectation is what one step should show. A field that is unset is not checked.
// Objects are written "Kind/name"; a name may hold the wildcards * and ?.
type Expectation struct {
	// Status is "judged" unless set; the only other value is "unsupported".
	Status  string `yaml:"status"`
	Claim   string `yaml:"claim"`
	StuckBy string `yaml:"stuckBy"`
	Reality string `yaml:"reality"`
	// Findings must each fire, and no other of severity error may. An empty list that is not nil allows none.
	Findings []string `yaml:"findings"`
	// NoFindings must not fire, at any severity.
	NoFindings []string `yaml:"noFindings"`
	// Mentions are texts that must each stand in some finding.
	Mentions []string `yaml:"mentions"`
	// Order lists events, such as "Job/seed completed", that happen in this order, with any others between.
	Order []string `yaml:"order"`

	Ran      []string `yaml:"ran"`
	NeverRan []string `yaml:"neverRan"`
	RanAgain []string `yaml:"ranAgain"`

	Rolled    []string `yaml:"rolled"`
	NotRolled []string `yaml:"notRolled"`

	Changed   []string `yaml:"changed"`
	Unchanged []string `yaml:"unchanged"`

	// Present and Absent are about the end of the step.
	Present []string `yaml:"present"`
	Absent  []string `yaml:"absent"`

	Secrets []SecretNeed `yaml:"secrets"`

	// Assert holds CEL expressions about live objects at the end of the step.
	Assert []Assertion `yaml:"assert"`
	// Durable makes the step look again at a release that has become healthy.
	Durable *Durable `yaml:"durable"`

	// Requests makes the run ask the release's Services through the step.
	Requests *Availability `yaml:"requests"`

	// EngineVersion is a range, such as "< 3.3", outside which this expectation was not seen to hold.
	// A miss on an engine outside the range says so.
	EngineVersion string `yaml:"engineVersion"`
}

// Durable is health that lasts: healthy twice, some time apart, with no back-off lately.
type Durable struct {
	// Apart is the time between the two looks. It is 20 s unless set.
	Apart time.Duration `yaml:"apart"`
	// Calm is the time before the second look in which no container may restart or back off. It is 60 s unless set.
	Calm time.Duration `yaml:"calm"`
	// Holds is true unless set. False expects a release that is healthy at the first look, and does not last.
	Holds *bool `yaml:"holds"`
}

// Availability is how well Services answer during a step.
type Availability struct {
	// Object is a Service. If it is unset, the expectation is of each that was measured.
	Object string `yaml:"object"`
	// LongestOutage is the longest time for which requests may fail in a row. If it is unset, none may fail.
	LongestOutage time.Duration `yaml:"longestOutage"`
}

// SecretNeed says whether a Secret existed when the pods of an object were created and needed it.
type SecretNeed struct {
	Name     string `yaml:"name"`
	NeededBy string `yaml:"neededBy"`
	// Existed is true unless set.
	Existed *bool `yaml:"existed"`
}

// Assertion is a CEL expression that must be true of a live object, which it knows as "object".
// A name with a wildcard must match at least one, and the expression must be true of each.
type Assertion struct {
	Object string `yaml:"object"`
	That   string `yaml:"that"`
}
