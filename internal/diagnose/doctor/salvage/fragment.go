package salvage

import (
	"bytes"
	"encoding/json"
	"slices"
)

// attributesDepth is how deep an object's attributes lie in a resource: in its instances, in one of them, in "attributes".
const attributesDepth = 4

// Fragments returns a state for each resource that the damage cuts off, with the attributes that are whole before it.
// They are for telling what a cure would lose, and never for storing.
func (r *Reading) Fragments() [][]byte {
	var starts []int
	for start := range resourceStart.matches(r.damaged) {
		starts = append(starts, start)
	}
	var states [][]byte
	for i, start := range starts {
		end := len(r.damaged)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		if resource := closeAfterLastAttribute(r.damaged[start:end]); resource != nil {
			states = append(states, slices.Concat([]byte(`{"version":4,"resources":[`), resource, []byte("]}")))
		}
	}
	return states
}

// closeAfterLastAttribute returns nil for a resource that is whole, or breaks off before any attribute.
func closeAfterLastAttribute(resource []byte) []byte {
	decoder := json.NewDecoder(bytes.NewReader(resource))
	var open []json.Delim
	var length int64
	expectsName := false
	for {
		token, err := decoder.Token()
		if err != nil {
			break
		}
		delim, isDelim := token.(json.Delim)
		opens := delim == '{' || delim == '['
		switch {
		case opens:
			open = append(open, delim)
		case isDelim:
			open = open[:len(open)-1]
		}
		if len(open) == 0 {
			return nil
		}
		if len(open) != attributesDepth || open[attributesDepth-1] != '{' {
			continue
		}
		isName := expectsName && !isDelim
		expectsName = !isName
		// A number at the very end may have lost digits.
		if !opens && !isName && decoder.InputOffset() < int64(len(resource)) {
			length = decoder.InputOffset()
		}
	}
	if length == 0 {
		return nil
	}
	return slices.Concat(resource[:length], []byte("}}]}"))
}
