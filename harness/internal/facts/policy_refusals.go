package facts

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// PolicyRefusal is the API server's refusal to admit an object of the chart, or a pod of one. At most one of its reasons is set.
type PolicyRefusal struct {
	Object manifest.Object
	// Direct marks an object that the engine itself tried to create.
	Direct bool
	// Evidence is for quoting.
	Evidence string

	Quota *QuotaRefusal
	// Bounds are those of a LimitRange that it breaks, each as in "maximum memory usage per Container is 128Mi, but limit is 256Mi".
	Bounds      []string
	LowLimit    *LowLimit
	PodSecurity *PodSecurityRefusal
	// AbsentClass is a PriorityClass or a RuntimeClass.
	AbsentClass timeline.Ref
}

// QuotaRefusal is a ResourceQuota that is used up, or that demands what is Unset. Amounts are as in pods=1,limits.cpu=2.
type QuotaRefusal struct {
	Quota                    timeline.Ref
	Requested, Used, Allowed string
	// OfCompute marks one that is short of CPU or memory.
	OfCompute bool
	// Unset is as in "limits.cpu for: app".
	Unset string
}

// LowLimit is a request above a limit that the chart did not set, which is therefore a LimitRange's default.
type LowLimit struct {
	Container manifest.Container
	Resource  corev1.ResourceName
	Request   string
}

// PolicyRefusals lists those that still stand.
func (e Step) PolicyRefusals() []PolicyRefusal {
	return once(e, "policy refusals", func() (found []PolicyRefusal) {
		if e.OK() {
			return nil
		}
		for _, object := range e.Manifest {
			failure := e.standingFailedCreate(object.Ref)
			if at := saysNotAdmitted.FindStringIndex(failure.Message); at != nil {
				refusal := PolicyRefusal{Object: object, Evidence: failure.String()}
				found = append(found, refusal.because(failure.Message[at[1]:]))
			}
		}
		if !e.Refused() {
			return found
		}
		message := strings.ReplaceAll(e.Message, `\"`, `"`)
		for _, at := range saysNotAdmitted.FindAllStringIndex(message, -1) {
			for _, ref := range e.NamedIn(message[at[0]:at[1]]) {
				if !slices.ContainsFunc(found, func(known PolicyRefusal) bool { return known.Object.Ref == ref }) {
					object, _ := e.Rendered(ref)
					refusal := PolicyRefusal{Object: object, Direct: true, Evidence: e.Message}
					found = append(found, refusal.because(message[at[1]:]))
				}
			}
		}
		return found
	})
}

// standingFailedCreate is a controller's latest failure to create a pod, if it has created none since and still lacks one.
func (e Step) standingFailedCreate(ref timeline.Ref) Symptom {
	failures := e.SymptomsOf(ref).Where(func(symptom Symptom) bool { return symptom.FailedCreate })
	if len(failures) == 0 || e.StaysUnready(ref) {
		return Symptom{}
	}
	live, _ := e.Live.Find(ref)
	waits := live.Workload.LacksPods() || live.Job != nil && live.Job.Ending == ""
	// A Job that ran past its deadline may have been deleted since.
	if !waits && Ending(e.Events, ref) != timeline.Failed {
		return Symptom{}
	}
	last := failures[len(failures)-1]
	for _, event := range e.History()[last.position:].About(ref) {
		if event.Verb == timeline.Created || event.Verb == timeline.Started && ref.Kind() == "Job" {
			return Symptom{}
		}
	}
	return last
}

// The words of the API server's admission plugins. An engine may add others after them.
var (
	saysNotAdmitted = regexp.MustCompile(`[\w.]+ "[^"]+" is (?:forbidden|invalid): `)
	saysOverQuota   = regexp.MustCompile(`^exceeded quota: ([\w.-]+), requested: (\S+), used: (\S+), limited: (\S*\w)`)
	saysUnset       = regexp.MustCompile(`^failed quota: ([\w.-]+): must specify ` +
		`([\w.,-]*\w(?: for: [\w,-]*\w(?:; [\w.]+ for: [\w,-]*\w)*)?)`)
	saysBound = regexp.MustCompile(`(?:(?:maximum|minimum) \S+ usage|\S+ max limit to request ratio) per \w+ is [\w.]*\w` +
		`(?:, but [a-z ]+ [\d.]*\d[A-Za-z]*|\. +No \w+ is specified)?`)
	saysAboveLimit = regexp.MustCompile(`^\[?spec\.(initC|c)ontainers\[(\d+)\]\.resources\.requests: Invalid value: "(\S+)": ` +
		`must be less than or equal to (\S+) limit`)
	saysPodSecurity = regexp.MustCompile(`^violates PodSecurity "(\w+):[\w.]+": ((?:[^(),]+ \([^)]*\)(?:, )?)*)`)
	saysFailedCheck = regexp.MustCompile(`([^(), ][^(),]*) \(([^)]*)\)`)
	saysAbsentClass = regexp.MustCompile(`^no (PriorityClass) with name (\S+) was found|^pod rejected: (RuntimeClass) "([^"]+)" not found`)
)

func (r PolicyRefusal) because(reason string) PolicyRefusal {
	r.Quota, r.Bounds, r.LowLimit = quotaIn(reason), boundsIn(reason), lowLimitIn(reason, r.Object)
	if match := saysPodSecurity.FindStringSubmatch(reason); match != nil {
		r.PodSecurity = &PodSecurityRefusal{Level: match[1]}
		for _, check := range saysFailedCheck.FindAllStringSubmatch(match[2], -1) {
			r.PodSecurity.Checks = append(r.PodSecurity.Checks, apiserver.PodSecurityCheck{Name: check[1], Detail: check[2]})
		}
	}
	if match := saysAbsentClass.FindStringSubmatch(reason); match != nil {
		r.AbsentClass = timeline.NewRef(cmp.Or(match[1], match[3]), cmp.Or(match[2], match[4]))
	}
	return r
}

func quotaIn(reason string) *QuotaRefusal {
	if match := saysUnset.FindStringSubmatch(reason); match != nil {
		return &QuotaRefusal{Quota: timeline.NewRef("ResourceQuota", match[1]), Unset: match[2]}
	}
	match := saysOverQuota.FindStringSubmatch(reason)
	if match == nil {
		return nil
	}
	return &QuotaRefusal{
		Quota: timeline.NewRef("ResourceQuota", match[1]), Requested: match[2], Used: match[3], Allowed: match[4],
		OfCompute: strings.Contains(match[2], "cpu") || strings.Contains(match[2], "memory"),
	}
}

func boundsIn(reason string) []string {
	line, _, _ := strings.Cut(strings.TrimPrefix(reason, "["), "\n")
	line = strings.Join(strings.Fields(line), " ")
	bounds := saysBound.FindAllString(line, -1)
	if len(bounds) == 0 || !strings.HasPrefix(line, bounds[0]) {
		return nil
	}
	return slices.Compact(bounds)
}

func lowLimitIn(reason string, object manifest.Object) *LowLimit {
	match := saysAboveLimit.FindStringSubmatch(reason)
	if match == nil {
		return nil
	}
	isInit, resource := match[1] == "initC", corev1.ResourceName(match[4])
	containers := slices.DeleteFunc(object.Containers(), func(c manifest.Container) bool { return c.Init != isInit })
	index, err := strconv.Atoi(match[2])
	if err != nil || index >= len(containers) {
		return nil // a webhook added the container
	}
	if _, set := containers[index].Resources.Limits[resource]; set {
		return nil
	}
	return &LowLimit{containers[index], resource, match[3]}
}
