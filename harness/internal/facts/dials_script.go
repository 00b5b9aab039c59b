package facts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// variables holds the values that are known. None is a Secret's.
type variables map[string]string

var (
	variableReference = regexp.MustCompile(`\$\((\w+)\)|\$\{(\w+)(?::?-[^}]*)?\}|\$(\w+)`)
	retryWords        = regexp.MustCompile(`\b(?:until|while|dockerize|wait4x)\s|\bwait[-_]?(?:for|on)|--retry\b|` +
		`\bfor \w+ in\b|\bkubectl\b.* wait\b`)
)

// longestScript bounds what is parsed, and what a variable stands for: one may be made of others, many times over.
const longestScript = 64 << 10

// expand fills in variables as the kubelet and a shell write them. One that is not known keeps its $, which no address has.
func (v variables) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return variableReference.ReplaceAllStringFunc(text, func(reference string) string {
		name := strings.Join(variableReference.FindStringSubmatch(reference)[1:], "")
		if value := v[name]; value != "" && len(value) <= longestScript {
			return value
		}
		return "$" + name
	})
}

// script is what a container's command runs. It is read with its variables filled in.
type script struct {
	// statements holds the words of each command, without comments and without what is only printed.
	statements [][]string
	// retries marks a script that tries something again and again.
	retries bool
}

// readCommand takes a container's command and arguments.
func (s *script) readCommand(argv []string) {
	// The image's entrypoint may be a shell.
	if len(argv) > 0 && isSentence(argv[0]) {
		argv = slices.Insert(argv, 0, "-c")
	}
	s.readPlain(strings.Join(s.readInline(argv, 0), " "))
}

func isSentence(arg string) bool { return strings.ContainsAny(arg, " \t\n") }

// takesScript holds for eval, and for -c among any other short flags.
func takesScript(arg string) bool {
	return arg == "eval" || strings.LastIndexByte(arg, '-') == 0 && strings.Contains(arg, "c")
}

// readInline reads the arguments that are scripts, as in sh -c SCRIPT, and returns the others.
func (s *script) readInline(argv []string, depth int) (others []string) {
	afterFlag := false
	for _, arg := range argv {
		if afterFlag && isSentence(arg) {
			s.readShell(arg, depth)
			afterFlag = false
			continue
		}
		afterFlag = afterFlag || takesScript(arg)
		others = append(others, arg)
	}
	return others
}

// readShell falls back on readPlain, since the text may be for another shell, or in another language.
func (s *script) readShell(text string, depth int) {
	const deepest = 2
	if len(text) <= longestScript && depth <= deepest {
		if file, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err == nil {
			s.readStatements(file, depth)
			return
		}
	}
	s.readPlain(text)
}

// readPlain knows no grammar. It cuts a text wherever a command could end.
func (s *script) readPlain(text string) {
	text = strings.ReplaceAll(text, "\\\n", " ")
	s.retries = s.retries || retryWords.MatchString(text)
	for statement := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(";\n&|`", r) }) {
		s.add(unprinted(splitWords(statement)))
	}
}

func (s *script) add(words []string) {
	if len(words) > 0 {
		s.statements = append(s.statements, words)
	}
}

// unprinted cuts a command's words where it starts to print, or where a comment starts.
func unprinted(words []string) []string {
	for i, word := range words {
		if word == "echo" || word == "printf" || strings.HasPrefix(word, "#") {
			return words[:i]
		}
	}
	return words
}

// readStatements reads the outermost statements within a node.
func (s *script) readStatements(within syntax.Node, depth int) {
	syntax.Walk(within, func(node syntax.Node) bool {
		statement, found := node.(*syntax.Stmt)
		if found {
			s.readStatement(statement, depth)
		}
		return !found
	})
}

func (s *script) readStatement(statement *syntax.Stmt, depth int) {
	var argv []string
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.WhileClause, *syntax.ForClause:
			s.retries = true
		case *syntax.Stmt:
			if node != statement {
				s.readStatement(node, depth)
				return false
			}
		case *syntax.Redirect:
			s.readStatements(node, depth)
			s.add(splitWords(wordText(node.Word.Parts)))
			if node.Hdoc != nil {
				s.readPlain(wordText(node.Hdoc.Parts))
			}
			return false
		case *syntax.Word:
			s.readStatements(node, depth)
			argv = append(argv, wordText(node.Parts))
			return false
		}
		return true
	})
	line := strings.Join(s.readInline(unprinted(argv), depth+1), " ")
	s.retries = s.retries || retryWords.MatchString(line+" ")
	s.add(unprinted(splitWords(line)))
}

// wordText is a word without its quotes. A part that is not known leaves a $ in it.
func wordText(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(wordText(part.Parts))
		case *syntax.ParamExp:
			text.WriteString("$" + cmp.Or(part.Param, &syntax.Lit{}).Value)
		default:
			text.WriteString("$_")
		}
	}
	return text.String()
}
