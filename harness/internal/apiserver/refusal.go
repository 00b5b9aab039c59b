package apiserver

import (
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Reason is the stage at which the server refuses a write.
type Reason string

// The reasons.
const (
	Unserved     Reason = "unserved" // it has no such kind in that version
	TooLarge     Reason = "too-large"
	Malformed    Reason = "malformed"     // the body cannot be decoded, or not merged
	UnknownField Reason = "unknown-field" // only server-side apply refuses one
	Invalid      Reason = "invalid"
	Conflict     Reason = "conflict"
)

// Refusal is one thing that the server holds against a write. Value and Detail may quote a credential.
type Refusal struct {
	Reason Reason
	// Field is as the server writes it, such as spec.ports[0].name. It is empty for the object as a whole.
	Field string
	// Type is set for Invalid.
	Type field.ErrorType
	// Value is the one at fault, if it is a string, a number or a boolean.
	Value  string
	Detail string
	// Manager owns the field in conflict.
	Manager string
}

// refusalsOf reads an error of the server's code.
func refusalsOf(err error) (found []Refusal) {
	status, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus || status.ErrStatus.Details == nil || len(status.ErrStatus.Details.Causes) == 0 {
		return []Refusal{{Reason: Malformed, Detail: err.Error()}}
	}
	for _, cause := range status.ErrStatus.Details.Causes {
		if cause.Type == metav1.CauseTypeFieldManagerConflict {
			manager, _ := cutValue(strings.TrimPrefix(cause.Message, "conflict with "))
			found = append(found, Refusal{Reason: Conflict, Field: cause.Field, Detail: cause.Message, Manager: manager})
		} else {
			found = append(found, InvalidField(cause.Field, cause.Message))
		}
	}
	return found
}

var errorTypes = []field.ErrorType{
	field.ErrorTypeRequired, field.ErrorTypeForbidden, field.ErrorTypeTooLong, field.ErrorTypeTooShort, field.ErrorTypeInternal,
	field.ErrorTypeInvalid, field.ErrorTypeNotSupported, field.ErrorTypeNotFound, field.ErrorTypeDuplicate,
	field.ErrorTypeTooMany, field.ErrorTypeTooFew,
}

// InvalidField reads what any API server says of one field, such as: Invalid value: "A": must be lower case.
func InvalidField(path, words string) Refusal {
	refusal := Refusal{Reason: Invalid, Field: path, Type: field.ErrorTypeInvalid, Detail: words}
	if path == "<nil>" || path == "[]" {
		refusal.Field = ""
	}
	for _, errorType := range errorTypes {
		if rest, starts := strings.CutPrefix(words, errorType.String()); starts {
			refusal.Type, refusal.Detail = errorType, strings.TrimPrefix(rest, ": ")
			break
		}
	}
	if value, rest := cutValue(refusal.Detail); rest == "" || strings.HasPrefix(rest, ": ") {
		refusal.Value, refusal.Detail = value, strings.TrimPrefix(rest, ": ")
	}
	return refusal
}

// cutValue takes a value off the start of a text. It gives nothing for a list or a mapping, and leaves a text that starts with none.
func cutValue(text string) (value, rest string) {
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		value, _ = strconv.Unquote(quoted)
		return value, text[len(quoted):]
	}
	var raw json.RawMessage
	if json.NewDecoder(strings.NewReader(text)).Decode(&raw) == nil {
		if strings.ContainsRune("{[n", rune(raw[0])) {
			return "", text[len(raw):]
		}
		return string(raw), text[len(raw):]
	}
	// Before 1.34, the server prints those in Go's syntax.
	return "", text[len(goValue.FindString(text)):]
}

var goValue = regexp.MustCompile(`^[\w.*&\[\]]+(?:\(nil\)|\{.*\})`)
