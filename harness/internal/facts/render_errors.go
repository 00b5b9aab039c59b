package facts

import "regexp"

// RenderFault is the kind of an error in loading or rendering a chart.
type RenderFault int

// The kinds, in the order in which a message is tried.
const (
	OtherFault RenderFault = iota
	ChartAsks              // by required or fail
	SchemaBroken
	DependencyMissing
	MetadataInvalid
	KubernetesUnfit
	BlockNotClosed
	TemplateUndefined
	FunctionUndefined
	OutputNoYAML
)

var renderWords = []func() *regexp.Regexp{
	ChartAsks:         lazily(`execution error at \(`),
	SchemaBroken:      lazily(`the chart's schema:`),
	DependencyMissing: lazily(`is in Chart\.yaml but not in charts/`),
	MetadataInvalid:   lazily(`validation: (?:chart\.metadata|dependenc)`),
	KubernetesUnfit:   lazily(`asks for Kubernetes`),
	BlockNotClosed:    lazily(`parse error .*: (?:unexpected (?:EOF|\{\{e)|unclosed)`),
	TemplateUndefined: lazily(`no template "|template "[^"]*" not defined`),
	FunctionUndefined: lazily(`function "\w+" not defined`),
	OutputNoYAML:      lazily(`/templates/\S+: .*yaml: `),
}

// RenderFaultOf reads Helm's words, and seatrial's own.
func RenderFaultOf(err error) RenderFault {
	for fault := ChartAsks; int(fault) < len(renderWords); fault++ {
		if renderWords[fault]().MatchString(err.Error()) {
			return fault
		}
	}
	return OtherFault
}

var templateInError = lazily(`[\w.-]+/((?:charts/[\w.-]+/)*templates/[\w./-]*\w)`)

// TemplateIn is the file, from the chart's root, that an error of Helm's names first. It is empty if there is none.
func TemplateIn(err error) string {
	if match := templateInError().FindStringSubmatch(err.Error()); match != nil {
		return match[1]
	}
	return ""
}

var saysNotRendered = lazily(`execution error at \(|failed to execute helm template`)

// FailedToRender holds if the engine's message is a template's. An object that it names was then never sent.
func (e Step) FailedToRender() bool { return saysNotRendered().MatchString(e.Message) }
