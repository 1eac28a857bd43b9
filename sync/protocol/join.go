package protocol

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// These put together what Marshal and Canonical have made. Given to those again
// as part of a struct, every byte would be checked once more.

// Join merges two objects that share no member.
func Join(a, b jsontext.Value) jsontext.Value {
	if len(b) <= len("{}") {
		return a
	}
	return slices.Concat(opened(a), b[1:])
}

// WithMember adds a member that the object lacks, and whose name needs no escape.
func WithMember(object jsontext.Value, name string, value jsontext.Value) jsontext.Value {
	return slices.Concat(opened(object), jsontext.Value(`"`+name+`":`), value, jsontext.Value("}"))
}

// opened returns an object up to where its next member would begin.
func opened(object jsontext.Value) jsontext.Value {
	if len(object) <= len("{}") {
		return jsontext.Value("{")
	}
	return append(slices.Clip(object[:len(object)-1]), ',')
}
