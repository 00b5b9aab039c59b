package sourcemap

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/result"
)

// locateError finds the line that an error of rendering is about, from the words of Helm or of chart.Release.Render.
// It gives only the file if the line cannot be told, and nothing if the message names no file of the chart.
func (m *Map) locateError(message string) []result.Location {
	if !strings.Contains(message, "/templates/") && !strings.Contains(message, "/crds/") {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open()
	stack := m.errorStack(message)
	if len(stack) == 0 {
		return nil
	}
	if file := stack[0].file; stack[0].line == 0 {
		return []result.Location{{File: file.Path, Packed: file.Packed}}
	}
	var locations []result.Location
	for _, p := range shown(stack) {
		location := p.fill(result.Location{})
		location.Text = p.quotable(slices.ContainsFunc(stack, origin.writesSecretData))
		locations = append(locations, location)
	}
	return locations
}

// errorStack is mentioned, with the lines of an error in a file's output.
func (m *Map) errorStack(message string) []origin {
	named := m.mentioned(message)
	if len(named) == 0 || named[0].line > 0 {
		return named
	}
	if stack := badYAML(m.alone(named[0].file)); stack != nil {
		return stack
	}
	if stack := badYAML(m.together(named[0].file)); stack != nil {
		return stack
	}
	return named
}

var lineSuffix = regexp.MustCompile(`^:(\d+)`)

// mentioned lists the places that a message names, in its order: Helm names each include on the way to an error.
// If it names no line, the result is the first file that it names.
func (m *Map) mentioned(message string) (stack []origin) {
	var first *source
	for at := range len(message) {
		if !strings.HasPrefix(message[at:], m.chart.Name+"/") || at > 0 && message[at-1] == '/' {
			continue
		}
		end := strings.IndexAny(message[at:]+"\n", ":)\"\n")
		file := m.files[message[at:at+end]]
		if file == nil {
			continue
		}
		if first == nil {
			first = file
		}
		if match := lineSuffix.FindStringSubmatch(message[at+end:]); match != nil {
			line, _ := strconv.Atoi(match[1])
			// An action that is never closed is reported at the end of the file.
			stack = append(stack, origin{file: file, line: min(line, len(file.lineStarts()))})
		}
	}
	if stack == nil && first != nil {
		return []origin{{file: first}}
	}
	return append(m.callWithoutContext(message), stack...)
}

var executing = regexp.MustCompile(`executing "([^"]+)"`)

// callWithoutContext finds a template action that passes nothing to the named template in which an error starts. Helm names no such action.
func (m *Map) callWithoutContext(message string) []origin {
	match := executing.FindStringSubmatch(message)
	if match == nil || m.files[match[1]] != nil {
		return nil
	}
	call := regexp.MustCompile(`template\s+"` + regexp.QuoteMeta(match[1]) + `"\s*-?\}\}`)
	for _, file := range m.chart.Files {
		if at := call.FindStringIndex(file.Text); at != nil && !file.Static {
			return []origin{{file: m.files[file.Name], line: 1 + strings.Count(file.Text[:at[0]], "\n")}}
		}
	}
	return nil
}

var (
	yamlLine = regexp.MustCompile(`yaml: line (\d+): (.*)`)
	// The YAML library counts lines from 0 in its parser's errors, and from 1 in its scanner's.
	parserError = regexp.MustCompile(`^did not find expected (key|node content|'-' indicator|',' or|<document start>)`)
)

// badYAML gives the lines that wrote the place at which an output stops being YAML. An error's own line counts the output's lines.
func badYAML(out *output) []origin {
	if out == nil {
		return nil
	}
	for _, d := range out.documents() {
		_, err := yaml.YAMLToJSON([]byte(d.text))
		if err == nil {
			continue
		}
		match := yamlLine.FindStringSubmatch(err.Error())
		if match == nil {
			return nil
		}
		line, _ := strconv.Atoi(match[1])
		lines := slices.Collect(strings.Lines(d.text))
		switch {
		case parserError.MatchString(match[2]):
			line++
		case strings.HasPrefix(match[2], "could not find expected ':'"): // noticed only at the next token
			line--
		}
		line = max(1, min(line, len(lines)))
		for line > 1 && strings.TrimSpace(lines[line-1]) == "" {
			line--
		}
		return out.stackAt(d.offset(line, indentOf(lines[line-1])+1))
	}
	return nil
}
