package redact

import (
	"encoding/base64"
	"fmt"
	"html"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// LearnObject notes the names in any object, live or rendered, and the secret values in it.
func (r *Redactor) LearnObject(body *unstructured.Unstructured) {
	r.learn(func() {
		r.keep(namesIn(body)...)
		if kind := body.GetKind(); kind != "CustomResourceDefinition" && kind != "Event" {
			r.walk(body.Object, func(field string) bool { return field == "status" || field == "managedFields" })
		}
	})
}

// LearnValues notes the keys of a chart's values, or of any other tree of settings, and the credentials in it.
func (r *Redactor) LearnValues(tree any) {
	r.learn(func() {
		visit(tree, nil, func(l leaf) {
			// What lies below a credential's key may be a password that YAML took for a mapping.
			for _, key := range l.keys {
				if r.keep(key); NamesCredential(key) {
					break
				}
			}
		})
		r.walk(tree, nil)
	})
}

// LearnSecret notes a value that comes from a Secret or goes to one, by the key that it has there. The key may be empty.
func (r *Redactor) LearnSecret(key, value string) {
	r.learn(func() { r.addSecret(key, value) })
}

// leaf is a text or a number within a tree.
type leaf struct {
	// keys lead to it. In a pair of a name and a value, and after a flag in a list, the last is that name or that flag.
	keys []string
	text string
	// inSecret marks one in the data of a Secret, and encoded one that is meant to be base64.
	inSecret, encoded bool
}

func (l leaf) name() string {
	if len(l.keys) == 0 {
		return ""
	}
	return l.keys[len(l.keys)-1]
}

// listsKeys matches a mapping that says under which key of a Secret each credential is.
var listsKeys = regexp.MustCompile(`(?i)^existing|keys$|mapping$|ref$`)

// grade judges a leaf by its name, and else by that of the mapping that it is in, as in passwords.admin.
func (l leaf) grade() grade {
	own := gradeByName(l.name(), l.text)
	if len(l.keys) < 2 {
		return own
	}
	parent := l.keys[len(l.keys)-2]
	if own == certain && !IsOpaque(l.text) && listsKeys.MatchString(parent) {
		return likely
	}
	if own != harmless {
		return own
	}
	if l.name() == "key" && gradeByName(parent+"Key", l.text) >= likely {
		return likely // as in encryption.key
	}
	if !mayNameCredential(parent) || reference.MatchString(l.text) || roleOf(l.name()) != unknown && !owners[l.name()] {
		return harmless
	}
	all := wordsOf(parent)
	last := all[len(all)-1]
	switch singular := strings.TrimSuffix(last, "s"); {
	case roleOf(parent) == descriptive:
		return harmless
	case singular != last && isPasswordWord(singular), l.name() == "value" && isPasswordWord(last):
		return certain
	case l.name() == "value" && NamesCredential(parent), singular != last && isCredentialWord(singular) && !isWord(l.text):
		return private
	case roleOf(parent) >= suggestive && LooksSecret(l.text) && !owners[l.name()]:
		return private
	}
	return harmless
}

// visit calls found for each leaf, apart from those in the fields that skip names.
func visit(tree any, skip func(field string) bool, found func(leaf)) {
	var descend func(node any, at leaf)
	descend = func(node any, at leaf) {
		switch node := node.(type) {
		case nil, bool:
		case map[string]any:
			for field, child := range node {
				if skip != nil && !at.inSecret && skip(field) {
					continue
				}
				below := at
				below.keys = append(slices.Clip(at.keys), nameOfField(node, field))
				if node["kind"] == "Secret" && (field == "data" || field == "stringData") {
					below.inSecret, below.encoded = true, field == "data"
				} else if at.inSecret && child == nil {
					descend(field, at) // a value in braces that lacked its quotes
				}
				descend(child, below)
			}
		case []any:
			for i, item := range node {
				below := at
				if flag := flagBefore(node, i); flag != "" {
					below.keys = append(slices.Clip(at.keys), flag)
				}
				descend(item, below)
			}
		default:
			at.text = scalarText(node)
			found(at)
		}
	}
	descend(tree, leaf{})
}

func scalarText(value any) string {
	if number, isFloat := value.(float64); isFloat {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// nameOfField is the name that says what a field's value is.
func nameOfField(mapping map[string]any, field string) string {
	if field == "value" {
		for _, naming := range []string{"name", "key"} {
			if name, isText := mapping[naming].(string); isText && mapping["operator"] == nil && mapping["effect"] == nil {
				return name
			}
		}
	}
	// The key of a selector, a toleration or a reference is a name.
	for _, beside := range []string{"name", "operator", "effect", "path", "value"} {
		if field == "key" && mapping[beside] != nil {
			return "name"
		}
	}
	return field
}

// flagBefore is the flag that an item of a list is the argument of, if there is one.
func flagBefore(list []any, i int) string {
	if i == 0 {
		return ""
	}
	flag, _ := list[i-1].(string)
	item, _ := list[i].(string)
	if !strings.HasPrefix(flag, "-") || strings.ContainsAny(flag, "= \n") || strings.HasPrefix(item, "-") {
		return ""
	}
	return flag
}

var variableUse = regexp.MustCompile(`\$(?:\((\w+)\)|\{(\w+)\}|(\w+))`)

func (r *Redactor) walk(tree any, skip func(field string) bool) {
	if body, isObject := tree.(map[string]any); isObject && body["type"] == "helm.sh/release.v1" {
		return // Helm's record of a release is compressed, and is never quoted
	}
	variables := map[string]string{}
	var users []leaf
	visit(tree, skip, func(l leaf) {
		r.addLeaf(l)
		if len(l.keys) > 1 && l.keys[len(l.keys)-2] == "env" {
			variables[l.name()] = l.text
		}
		if strings.Contains(l.text, "$") && !l.inSecret {
			users = append(users, l)
		}
	})
	// A variable of any name is a credential if it is used as one, as in postgres://app:$(FIRST)@db.
	for _, l := range users {
		expanded := variableUse.ReplaceAllStringFunc(l.text, func(use string) string {
			if value := variables[strings.Trim(use, "$(){}")]; value != "" {
				return value
			}
			return use
		})
		if expanded != l.text {
			l.text = expanded
			r.addLeaf(l)
		}
	}
}

func (r *Redactor) addLeaf(l leaf) {
	if l.inSecret {
		if data, err := base64.StdEncoding.DecodeString(l.text); l.encoded && err == nil {
			l.text = string(data)
		}
		r.addSecret(l.name(), l.text)
		return
	}
	seen := strings.Join(l.keys[max(0, len(l.keys)-2):], ".") + "=" + l.text
	if r.scanned[seen] {
		return
	}
	r.scanned[seen] = true
	g := l.grade()
	r.addWhole(l.text, g)
	if login := userAndPassword.FindStringSubmatch(l.text); login != nil && g == likely {
		r.add(login[1], private)
	}
	r.addPlaces(l.text)
	if text, isEncoded := decoded(l.text); isEncoded {
		r.addPlaces(text)
	}
}

// addWhole notes a value, and what a program may print in its stead.
func (r *Redactor) addWhole(value string, g grade) {
	if g == harmless {
		return
	}
	r.add(value, g)
	if lines := strings.Split(strings.TrimSpace(value), "\n"); len(lines) > 1 {
		// A log holds only its last lines, so each line counts by itself.
		for _, line := range lines {
			if line = strings.TrimSpace(line); !isWord(line) && !isDescriptiveLine(line) {
				r.add(line, private)
				if match := settingLine.FindStringSubmatch(line); match != nil && LooksSecret(match[2]) {
					r.add(match[2], private)
				}
			}
		}
	}
	if text, isEncoded := decoded(value); isEncoded && g >= private {
		r.add(text, g)
		if _, password, isPair := strings.Cut(text, ":"); isPair && !strings.Contains(text, " ") {
			r.add(password, private)
		}
	}
}

var settingLine = regexp.MustCompile(`^[-\s]*["']?([\w.-]+)["']?\s*[:=]\s*["']?(.*?)["']?[,;]?$`)

// isDescriptiveLine reports whether a line of a config file holds only a name, or a setting that cannot be a credential.
func isDescriptiveLine(line string) bool {
	match := settingLine.FindStringSubmatch(line)
	if match == nil {
		return strings.HasPrefix(line, "-----")
	}
	isPadded := strings.HasSuffix(line, "=") && IsOpaque(line)
	return !isPadded && (isBlank(match[2]) || isPortLike(match[2]) || roleOf(match[1]) == descriptive || NamesCredential(match[1]))
}

func (r *Redactor) addPlaces(text string) {
	for _, p := range placesIn(text) {
		value := text[p.from:p.to]
		r.addWhole(value, p.grade)
		unquote := func(text string) (string, error) { return strconv.Unquote(`"` + text + `"`) }
		for _, unescape := range []func(string) (string, error){url.PathUnescape, url.QueryUnescape, unquote} {
			if plain, err := unescape(value); err == nil {
				r.add(plain, p.grade)
			}
		}
		r.add(html.UnescapeString(value), p.grade)
	}
}

var (
	hostInAddress = regexp.MustCompile(`(?:://|@tcp\(|@)([\w.-]+)(?:[:/)?]|$)|(?i:\b(?:host|server)=)([\w.-]+)`)
	userInfo      = regexp.MustCompile(`://[^\s/]*@`)
)

func (r *Redactor) addSecret(key, value string) {
	seen := "Secret " + key + "=" + value
	if r.scanned[seen] {
		return
	}
	r.scanned[seen] = true
	r.addPlaces(value)
	trimmed, role := strings.TrimSpace(value), roleOf(key)
	isAddress := strings.Contains(trimmed, "://") && !strings.ContainsAny(trimmed, " \n")
	isFile := strings.Contains(trimmed, "\n")
	switch {
	case role == credential:
		r.addWhole(value, certain)
	case role == secretOrItsName:
		r.addWhole(value, likely)
	case role == descriptive && isPortLike(trimmed):
	case role == descriptive && !isFile && !IsOpaque(value):
		host, _, err := net.SplitHostPort(trimmed)
		if err != nil {
			host = trimmed
		}
		r.addHost(host)
	default:
		r.addWhole(value, private)
	}
	if !isFile {
		for _, match := range hostInAddress.FindAllStringSubmatch(userInfo.ReplaceAllString(trimmed, "://"), -1) {
			r.addHost(match[1] + match[2])
		}
	}
	// A config file or an address is full of short tokens that are no secret.
	least := 0
	if isFile || isAddress {
		least = 16
	}
	for token := range strings.FieldsFuncSeq(value, func(c rune) bool { return isPunctuation(c) && !strings.ContainsRune("+_-", c) }) {
		if len(token) >= max(least, shortest) && len(token) < len(trimmed) && IsOpaque(token) {
			r.add(token, private)
		}
	}
}

func (r *Redactor) addHost(host string) {
	if address := net.ParseIP(host); !address.IsLoopback() && !address.IsUnspecified() && host != "localhost" {
		r.add(host, setting)
		r.add(strings.ToLower(host), setting)
	}
}

// namesIn lists what an object is called, its keys and ports, and the names of its containers and of the objects that it refers to.
func namesIn(body *unstructured.Unstructured) []string {
	names := []string{body.GetName(), body.GetNamespace(), body.GetKind()}
	switch body.GetKind() {
	case "Secret", "ConfigMap":
		for _, section := range []string{"data", "stringData"} {
			entries, _ := body.Object[section].(map[string]any)
			names = slices.AppendSeq(names, maps.Keys(entries))
		}
	case "CustomResourceDefinition": // its schema is large, and names no object
	default:
		visit(body.Object["spec"], nil, func(l leaf) {
			isLabel := slices.Contains(l.keys, "labels") || slices.Contains(l.keys, "selector")
			if namingFields[l.name()] || isLabel && isWord(l.text) {
				names = append(names, l.text)
			}
		})
	}
	return names
}

var namingFields = words("name secretName claimName serviceName serviceAccountName port targetPort containerPort nodePort")
