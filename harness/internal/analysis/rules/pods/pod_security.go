package pods

import (
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

const orLowerLevel = "If the pod needs those rights, deploy it to a namespace whose level allows them."

var refusedByPodSecurity = rules.Rule{
	ID: "refused-by-pod-security", Severity: result.Error, CuredBy: rules.ChartChange,
	Symptoms: []string{"job-failed"},
	Varies:   "a warning if the step only raises the level, and the pods that run stay",
	Cause:    "A pod breaks the level of Pod Security that its namespace enforces.",
	Engines:  admissionEngines,
	Fix:      "change the pod as each check says, in init containers and hooks too. " + orLowerLevel,
	Find: func(e facts.Step, report rules.Report) {
		for _, r := range e.PolicyRefusals() {
			if r.PodSecurity != nil {
				report(sayingFailedChecks(aboutRefusal(r, "Pod Security"), r.Object, *r.PodSecurity))
			}
		}
		for _, v := range e.UntriedViolations() {
			report(explainViolation(v))
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, v := range p.Violations() {
			if f := explainViolation(v); v.Object.Ref.Kind() == "CronJob" {
				report(f) // check reports it too, though no pod is made during a run
			} else {
				report(neverStarting(p, f, v.Object))
			}
		}
	},
}

func explainViolation(v facts.Violation) rules.Finding {
	f := sayingRefused(v.Object, v.Object.Ref.Kind() == "Pod", "Pod Security")
	switch f = sayingFailedChecks(f, v.Object, v.PodSecurityRefusal); {
	case v.Object.Ref.Kind() == "CronJob":
		return f.Say("The deployment goes well, and no run of the CronJob ever starts.")
	case v.PodsStay:
		return f.As(result.Warning).Say("The pods that run were admitted before the level was raised. They stay, and none can be replaced.")
	}
	return f
}

// sayingFailedChecks quotes each check, points to its field, and joins their fixes.
func sayingFailedChecks(f rules.Finding, o manifest.Object, refusal facts.PodSecurityRefusal) rules.Finding {
	f = f.Say("The namespace enforces the %s level, and the pod fails these checks:", refusal.Level)
	var fixes []string
	for _, check := range refusal.Checks {
		remedy := remedyFor(check)
		f = f.Say("%s: %s.", check.Name, check.Detail).At(o.Ref, remedy.fieldIn(o, check))
		fixes = append(fixes, remedy.fix)
	}
	if len(fixes) == 0 || slices.Contains(fixes, "") {
		return f
	}
	return f.WithFix("%s. %s", strings.Join(slices.Compact(fixes), "; "), orLowerLevel)
}

// remedy is where a check looks, and what passes it.
type remedy struct {
	// field is below a container, a volume or else the pod's spec, whichever the check names.
	field, fix string
}

// remedies go by the names that the library gives its checks.
var remedies = map[string]remedy{
	"forbidden AppArmor profile": {"securityContext.appArmorProfile", "use the AppArmor profile RuntimeDefault"},
	"forbidden sysctls":          {"securityContext.sysctls", "remove those sysctls"},
	"hostPath volumes":           {"hostPath", "replace each hostPath with an emptyDir or a claim"},
	"hostPort":                   {"ports", "use a Service and no hostPort, which hostNetwork makes of every port"},
	"hostProcess":                {"securityContext.windowsOptions.hostProcess", "remove hostProcess"},
	"non-default capabilities":   {"securityContext.capabilities.add", "remove those capabilities from capabilities.add"},
	"privileged":                 {"securityContext.privileged", "remove privileged: true"},
	"probe or lifecycle host":    {"", "remove host from the probes and the lifecycle hooks"},
	"procMount":                  {"securityContext.procMount", "remove procMount"},
	"seLinuxOptions":             {"securityContext.seLinuxOptions", "remove those seLinuxOptions"},
	"seccompProfile":             {"securityContext.seccompProfile", "set seccompProfile: {type: RuntimeDefault}"},

	// Only the restricted level has these.
	"allowPrivilegeEscalation != false": {"securityContext.allowPrivilegeEscalation", "set allowPrivilegeEscalation: false"},
	"restricted volume types":           {"", "replace those volumes with an emptyDir or a claim"},
	"runAsNonRoot != true":              {"securityContext.runAsNonRoot", "set runAsNonRoot: true, with a user that is not root"},
	"runAsUser=0":                       {"securityContext.runAsUser", "set runAsUser to a non-zero user ID"},
	"unrestricted capabilities":         {"securityContext.capabilities", "set capabilities: {drop: [ALL]}, adding at most NET_BIND_SERVICE"},
}

// remedyFor is zero for a check that is newer than this code.
func remedyFor(check apiserver.PodSecurityCheck) remedy {
	if check.Name == "host namespaces" { // its detail is as in "hostNetwork=true, hostPID=true"
		first, _, _ := strings.Cut(check.Detail, "=")
		return remedy{first, "remove " + strings.ReplaceAll(check.Detail, "=", ": ")}
	}
	if known, has := remedies[check.Name]; has {
		return known
	}
	return remedies[strings.TrimSuffix(check.Name, "s")]
}

func (r remedy) fieldIn(o manifest.Object, check apiserver.PodSecurityCheck) string {
	return strings.TrimSuffix(firstNamed(o, check.Detail)+"."+r.field, ".")
}

// firstNamed is the path of the first container or volume that a check's detail names, or else of the pod's spec.
func firstNamed(o manifest.Object, detail string) string {
	names := func(what, name string) bool {
		quoted := strconv.Quote(name)
		return strings.Contains(detail, what+" "+quoted) || strings.Contains(detail, what+"s "+quoted)
	}
	for _, container := range o.Containers() {
		if names("container", container.Name) {
			return container.Path
		}
	}
	if pod := o.PodSpec(); pod != nil {
		for _, volume := range pod.Volumes {
			if names("volume", volume.Name) {
				return o.PodField("volumes[" + volume.Name + "]")
			}
		}
	}
	return o.TemplateField("spec")
}
