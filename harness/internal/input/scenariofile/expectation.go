package scenariofile

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"reflect"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/input/expectation"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

var validRef = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*(\.[a-z0-9.-]+)?(/[a-z0-9*?-]+)?/[^/\s]+$`)

// ValidateExpectation checks an expectation that was built in Go.
func ValidateExpectation(want scenario.Expectation) error {
	return gather(func(p position) { validateExpectation(p, want) })
}

func gather(validate func(position)) error {
	top := position{mistakes: new([]mistake)}
	validate(top)
	return errors.Join(lists.Map(*top.mistakes, func(m mistake) error { return m.err })...)
}

func validateExpectation(p position, want scenario.Expectation) {
	if reflect.ValueOf(want).IsZero() {
		p.lacks("what to expect")
	}
	oneOf(p.at("status"), "status", want.Status, result.Judged, result.Unsupported)
	oneOf(p.at("claim"), "claim", want.Claim, result.Succeeded, result.Failed, result.Stuck)
	oneOf(p.at("stuckBy"), "stuckBy", want.StuckBy, result.Proved, result.NoProgress, result.Timeout)
	oneOf(p.at("reality"), "reality", want.Reality, result.Healthy, result.Unhealthy)
	for i, id := range want.Findings {
		oneOf(p.at("findings").item(i), "finding", id, analysis.IDs()...)
	}
	for i, id := range want.NoFindings {
		oneOf(p.at("noFindings").item(i), "finding", id, analysis.IDs()...)
	}
	for i, entry := range want.Order {
		validateEvent(p.at("order").item(i), entry)
	}
	for _, list := range expectation.ObjectLists(want) {
		for i, ref := range list.Objects {
			p.at(list.Key).item(i).wrong(CheckRef(ref))
		}
	}
	for i, need := range want.Secrets {
		if at := p.at("secrets").item(i); need.Name == "" || need.NeededBy == "" {
			at.lacks("the Secret's name or neededBy")
		} else {
			at.at("neededBy").wrong(CheckRef(need.NeededBy))
		}
	}
	for i, assertion := range want.Assert {
		_, err := expectation.Compile(assertion.That)
		if at := p.at("assert").item(i); assertion.Object == "" || assertion.That == "" {
			at.lacks("the assertion's object or that")
		} else {
			at.at("object").wrong(CheckRef(assertion.Object))
			at.at("that").wrong(err)
		}
	}
	if want.Requests != nil && want.Requests.Object != "" {
		p.at("requests").at("object").wrong(checkService(want.Requests.Object))
	}
	if _, err := semver.NewConstraint(want.EngineVersion); want.EngineVersion != "" && err != nil {
		p.at("engineVersion").wrong(errors.New(`engineVersion must be a range, such as "< 3.3"`))
	}
}

func validateEvent(p position, entry string) {
	object, verb, ok := expectation.ParseEvent(entry)
	if !ok {
		p.wrong(fmt.Errorf(`%q must be an object and a verb, such as "Job/seed completed"`, entry))
		return
	}
	p.wrong(CheckRef(string(object)))
	oneOf(p, "verb", string(verb),
		timeline.Created, timeline.Changed, timeline.Deleted, timeline.Started, timeline.Completed, timeline.Failed, timeline.Ready,
		timeline.Unready, timeline.Rolled, timeline.Waiting, timeline.Restarted, timeline.Warned, timeline.Claimed)
}

// CheckRef checks the name of an object, which may hold wildcards.
func CheckRef(ref string) error {
	if _, err := path.Match(ref, ""); err != nil || !validRef.MatchString(ref) {
		return fmt.Errorf("%q must be a kind and a name, such as Job/seed", ref)
	}
	return nil
}

func checkService(ref string) error {
	if CheckRef(ref) != nil || timeline.Ref(ref).Kind() != "Service" {
		return fmt.Errorf("%q must name a Service, such as Service/web", ref)
	}
	return nil
}

// CheckRequest checks a setting for the requests to a Service.
func CheckRequest(request scenario.Request) error {
	switch _, err := url.ParseRequestURI(request.Path); {
	case request.Skip == (request.Path != ""):
		return errors.New("give either a path to ask, or skip: true")
	case !request.Skip && (err != nil || !strings.HasPrefix(request.Path, "/")):
		return fmt.Errorf("%q must be the path of a URL, such as /health", request.Path)
	case request.Skip && request.Port != 0:
		return errors.New("skip leaves out a whole Service, and takes no port")
	}
	return checkService(request.Object)
}
