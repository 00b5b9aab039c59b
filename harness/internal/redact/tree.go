package redact

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
)

// EncodedMark is Mark for a field that must be base64.
var EncodedMark = base64.StdEncoding.EncodeToString([]byte(Mark))

// Tree is a copy of an object, a status or other JSON that may be saved. A Secret in it keeps only the keys of its data.
func (r *Redactor) Tree(tree map[string]any) map[string]any { return r.mapping(tree, "") }

// usersSections are the fields whose keys and values are the user's own, and so say nothing of what they hold.
var usersSections = words("data annotations values valuesObject config")

// freeText lists the fields of Kubernetes' objects that hold anything. A value in any other is a name, a path or a constant.
var freeText = words("value command args message note description manifest url")

func (r *Redactor) mapping(node map[string]any, section string) map[string]any {
	if node == nil {
		return nil
	}
	safe := make(map[string]any, len(node))
	for field, child := range node {
		key, name := r.Name(field), nameOfField(node, field)
		switch {
		case node["kind"] == "Secret" && (field == "data" || field == "stringData"):
			safe[key] = r.blank(child)
		case field == "binaryData":
			safe[key] = r.binaryData(child)
		case section != "":
			safe[key] = r.value(child, name, section)
		case usersSections[field], freeText[field]:
			safe[key] = r.value(child, name, field)
		default:
			safe[key] = r.value(child, name, "")
		}
	}
	return safe
}

// value redacts what a field of the given name holds. Section is the field above it from which on everything is free text, if any.
func (r *Redactor) value(node any, name, section string) any {
	switch node := node.(type) {
	case nil, bool:
		return node
	case map[string]any:
		return r.mapping(node, section)
	case []any:
		items := slices.Clone(node)
		for i, item := range node {
			items[i] = r.value(item, cmp.Or(flagBefore(node, i), name), section)
		}
		return items
	}
	text := scalarText(node)
	var safe string
	_, isText := node.(string)
	switch {
	case gradeByName(name, text) == certain:
		return Mark
	case section != "":
		safe = r.Foreign(r.configuration(text))
	case isText && !namingFields[name]:
		safe = r.Sentence(text)
	default:
		safe = r.Name(text)
	}
	if safe == text {
		return node
	}
	return safe
}

// configuration hides the known credentials where a file or a command sets them, however short or ordinary they are.
func (r *Redactor) configuration(text string) string {
	places := placesIn(text)
	r.mu.Lock()
	defer r.mu.Unlock()
	return masked(text, slices.DeleteFunc(places, func(p secretSpan) bool {
		return strings.Contains(text[p.from:p.to], "\n") || r.gradeOf(text[p.from:p.to]) == harmless
	}), Mark)
}

func (r *Redactor) blank(section any) any {
	entries, isMap := section.(map[string]any)
	if section == nil {
		return nil
	}
	if !isMap {
		return Mark
	}
	blanked := map[string]any{}
	for key := range entries {
		blanked[r.Name(key)] = Mark
	}
	return blanked
}

// binaryData keeps only the keys, since nobody can tell what such files hold.
func (r *Redactor) binaryData(section any) any {
	entries, _ := r.blank(section).(map[string]any)
	for key := range entries {
		entries[key] = EncodedMark
	}
	return entries
}
