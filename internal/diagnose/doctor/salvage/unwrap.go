package salvage

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
)

// mostLayers is enough for a Secret's quoted base64 of gzip, quoted once more.
const mostLayers = 4

const gzipMark = "\x1f\x8b"

// unwrapped is a state taken out of what an API or a tool put around it.
type unwrapped struct {
	text   []byte
	layers []string // outermost first
	err    error    // why text may be incomplete
}

// unwrap returns nil unless a state, whole or not, lies inside. Only one layer may be gzip, or its limit would multiply.
func unwrap(text []byte, gunzipped bool) *unwrapped {
	u := &unwrapped{text: text}
	for range mostLayers {
		inner, layer, err := peel(root(u.text))
		isGzip := bytes.HasPrefix(inner, []byte(gzipMark))
		if len(inner) == 0 || (gunzipped && isGzip) {
			return nil
		}
		inner, undone, streamErr := textenc.MaxState.Decode(inner)
		if errors.Is(streamErr, textenc.ErrTooLarge) {
			return &unwrapped{err: streamErr}
		}
		u.text = inner
		u.layers = append(u.layers, layer)
		if undone != "" {
			u.layers = append(u.layers, undone)
		}
		gunzipped = gunzipped || isGzip
		u.err = cmp.Or(u.err, err, streamErr)
		if top := root(inner); top.Kind() == jsonspan.Object && (isState(top) || opensState(top)) {
			return u
		}
	}
	return nil
}

func opensState(text []byte) bool {
	const reach = 1024
	at := opening().FindIndex(text[:min(len(text), reach)])
	return at != nil && at[0] == 0
}

func (u *unwrapped) describe() string { return strings.Join(u.layers, ", then ") }

// peel takes off one layer, and names it.
func peel(text jsonspan.Value) (inner []byte, layer string, err error) {
	switch text.Kind() {
	case jsonspan.String:
		return unquote(text), "a quoted JSON string", nil
	case jsonspan.Array:
		if pair := text.Index(0); pair.Key("ModifyIndex") != nil && text.Index(1) == nil && jsonspan.Valid(text) {
			inner = pair.Key("Value").Unquoted()
		}
		return inner, "a reply of Consul's HTTP API", nil
	case jsonspan.Object:
		// The quick test spares a large state a pass.
		if bytes.Contains(text[:min(len(text), 64)], []byte(`"apiVersion"`)) && jsonspan.Valid(text) && text.Key("kind").Str() == "Secret" {
			inner = text.Key("data").Key("tfstate").Unquoted()
		}
		return inner, "a Kubernetes Secret", nil
	}
	inner, err = fromBase64(text)
	return inner, "base64", err
}

// unquote also reads a string that is cut short, even within an escape.
func unquote(text jsonspan.Value) []byte {
	if jsonspan.Valid(text) {
		return text.Unquoted()
	}
	if scalarSize(text) < len(text) {
		return nil
	}
	for end := len(text); end > max(0, len(text)-len(`\u0000`)); end-- {
		if closed := slices.Concat(text[:end], []byte(`"`)); jsonspan.Valid(closed) {
			return closed.Unquoted()
		}
	}
	return nil
}

// fromBase64 reads either alphabet, in lines or not, as far as it goes.
func fromBase64(text []byte) ([]byte, error) {
	var err error
	var digits []byte
	for i, b := range text {
		switch {
		case 'A' <= b && b <= 'Z', 'a' <= b && b <= 'z', '0' <= b && b <= '9', b == '+', b == '/':
			digits = append(digits, b)
		case b == '-':
			digits = append(digits, '+')
		case b == '_':
			digits = append(digits, '/')
		case isOneOf(b, blank):
		default:
			if len(bytes.Trim(text[i:], "=\x00"+blank)) > 0 {
				err = errors.New("other text breaks into the base64, or follows it")
			}
			return decodeDigits(digits), err
		}
	}
	return decodeDigits(digits), nil
}

func decodeDigits(digits []byte) []byte {
	if len(digits)%4 == 1 { // one digit is less than a byte
		digits = digits[:len(digits)-1]
	}
	decoded, _ := base64.RawStdEncoding.AppendDecode(nil, digits) // every digit is valid
	return decoded
}
