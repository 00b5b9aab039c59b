package apiserver

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

// KeyFix is the fix for the key of a label or an annotation.
const KeyFix = `write at most 63 letters, digits, "-", "_" and ".", with a letter or a digit at each end. A domain and one "/" may go before them.`

const deadlineFix = "give the init container a time-out of its own, and the Deployment a progressDeadlineSeconds."

// commonFixes holds a fix for each common refusal, by a pattern for "field: type: detail". The first that matches holds.
// They decide no verdict. A fix may name a group of its pattern.
var commonFixes = []struct{ pattern, fix string }{
	{`^metadata\.name: Required`, "give it one."},
	{`^metadata\.name: .*no more than (\d+)`, `pipe the whole name, suffix too, through trunc $1 | trimSuffix "-".`},
	{`\.name: .*no more than (\d+)`, "shorten the name to $1 characters, there and wherever it is used."},
	{`annotations: Too long`, "move the long texts to a ConfigMap. To replace pods when a text changes, annotate them with its sha256sum."},
	{`annotations: Invalid`, KeyFix},
	{`RFC 1123|DNS-1035`, `use only small letters, digits and "-", with a letter or a digit at each end. Change what refers to it too.`},
	{`a valid config key`, `use only letters, digits, "-", "_" and ".". For a file in a folder, pipe its path through base.`},
	{`^(data)?: Too long`, "split it, or put its largest files in an image or a volume."},
	{`^spec\.selector: Required|empty selector`, "set spec.selector.matchLabels to labels of its pods that never change."},
	{"`selector` does not match", "give the pod template every label of the selector, with the same value. Write both with one helper."},
	{`activeDeadlineSeconds: Forbidden`, deadlineFix},
	{`restartPolicy: .*"OnFailure"`, "set restartPolicy to Never or OnFailure in the pod's spec."},
	{`restartPolicy: Unsupported`, "remove it. Only pods that are meant to end may have another policy than Always."},
	{`volumeMounts.*Not found`, "add the volume, or write the mount under the same condition as the volume."},
	{`mountPath: .*must be unique`, "mount only one volume there."},
	{`must specify a handler`, "add httpGet, tcpSocket, grpc or exec, or leave out the whole probe or hook."},
	{`more than 1 \w+ type|cannot be both|may not be specified when .value. is not empty|more than one field`,
		"write only one of them. Helm merges a user's mapping with the default, so let the one that has no default win."},
	{`less than or equal to \S+ limit`, "lower the request, or raise the limit."},
	{`is 'Recreate'`, "write rollingUpdate only for the strategy RollingUpdate."},
	{`may not be 0 when`, "raise one of them, or no pod could ever be replaced."},
	{`allowPrivilegeEscalation.*privileged`, "drop one of the two: a privileged container can always gain privileges."},
	{`^spec\.ports: Required`, "add a port, or render the Service only when it has one."},
	{`^spec\.ports\[\d+\]\.name: Required`, "name every port, since there are several."},
	{`nodePort: Forbidden|externalTrafficPolicy: .*externally-accessible`, "write it only for the types NodePort and LoadBalancer."},
	{`nodePort: .*valid range`, "pick a port from 30000 to 32767, or leave it out and let the cluster pick one."},
	{`may not be set to 'None'`, "write clusterIP: None only for the type ClusterIP."},
	{`pathType: Required`, "add pathType: Prefix, Exact or ImplementationSpecific."},
	{`subjects\[\d+\]\.namespace: Required`, "add namespace: {{ .Release.Namespace }} to the subject."},
	{`: Required value`, "add it. If a value fills it, give that a default, or pipe it through required."},
	{`: Duplicate value`, "list it once, or rename one of the two."},
	{`: Forbidden`, "leave it out, or write it only where the API server allows it."},
}

var fixPatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, common := range commonFixes {
		patterns = append(patterns, regexp.MustCompile(common.pattern))
	}
	return patterns
})

var quotedWord = regexp.MustCompile(`"[^"]+"`)

func fixFor(r Refusal) string {
	if strings.Contains(r.Value, "{{") {
		return "Helm does not render a template that is in a value. Write the text out there, or have the chart pass the value through tpl."
	}
	text := fmt.Sprintf("%s: %s: %s", r.Field, r.Type, r.Detail)
	for i, pattern := range fixPatterns() {
		if match := pattern.FindStringSubmatchIndex(text); match != nil {
			return string(pattern.ExpandString(nil, commonFixes[i].fix, text, match))
		}
	}
	if r.Type != field.ErrorTypeNotSupported {
		return "change it as the API server asks."
	}
	supported := lists.Map(quotedWord.FindAllString(r.Detail, -1), func(word string) string { return strings.Trim(word, `"`) })
	if r.Value == "false" || r.Value == "true" {
		if slices.ContainsFunc(supported, func(word string) bool { return slices.Contains(yamlBooleans, strings.ToLower(word)) }) {
			return quoteFix
		}
	}
	return spellingFix(r.Value, supported, "write one of the supported values.")
}

// yamlBooleans are the words that YAML reads as a boolean unless they are in quotes.
var yamlBooleans = []string{"on", "off", "yes", "no", "true", "false"}

const quoteFix = "put it in quotes, or pipe it through quote."

func spellingFix(word string, known []string, otherwise string) string {
	if nearest, edits := suggest.Nearest(word, known); nearest != "" && edits <= min(2, len(word)/3) {
		return fmt.Sprintf("write %s, if that is what you meant.", nearest)
	}
	return otherwise
}
