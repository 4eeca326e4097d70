// Package buried finds the secrets that no schema marks: in scripts, documents and name-value pairs.
package buried

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/value"
	"github.com/tfsurgeon/tfsurgeon/internal/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/secret"
)

// In reports whether text holds a secret, also under base64 and gzip.
func In(text string) bool {
	if text == "" {
		return false
	}
	if secret.Evident(text) {
		return true
	}
	if !strings.ContainsAny(text, "{[") {
		return inSettings(text) || In(Decoded(text))
	}
	// A text may be several documents, or only begin like one, as YAML with a quoted key does.
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for {
		var document any
		if err := decoder.Decode(&document); err != nil {
			return !errors.Is(err, io.EOF) && inSettings(text)
		} else if inDocument(document) {
			return true
		}
	}
}

func inDocument(document any) (found bool) {
	value.Leaves(document, func(path value.Path, leaf any) {
		if text, _ := leaf.(string); text != "" && !found {
			found = namesSecret(path.Name()) || Labelled(document, path) || In(text)
		}
	})
	return found
}

// A colon marks a policy's condition key, which names a secret and does not hold one.
func namesSecret(name string) bool { return secret.Name(name) && !strings.Contains(name, ":") }

// Labelled reports whether path leads to the value of a pair such as {name = "DB_PASSWORD", value = "…"}.
func Labelled(root any, path value.Path) bool {
	if len(path) == 0 {
		return false
	}
	prefix, isValue := strings.CutSuffix(strings.ToLower(path[len(path)-1].Key), "value")
	if !isValue {
		return false
	}
	pair, _ := value.Get(root, path[:len(path)-1]).(value.Object)
	for key, v := range pair {
		if key = strings.TrimPrefix(strings.ToLower(key), prefix); key == "name" || key == "key" {
			if label, _ := v.(string); namesSecret(label) {
				return true
			}
		}
	}
	return false
}

// setting matches a line of a shell script, YAML or an INI file that gives a name a literal value.
// One that starts with $, ! or a bracket is looked up elsewhere.
var setting = lazy.Regexp(`(?m)^[ \t]*(?:export |set |- )?["']?([\w.-]+)["']?[ \t]*(?:=|:[ \t])[ \t]*["']?([^\s"'$!{\[(<][^\s"',]*)`)

func inSettings(text string) bool {
	if !strings.Contains(text, "=") && !strings.Contains(text, ": ") {
		return false
	}
	for _, match := range setting().FindAllStringSubmatch(text, -1) {
		if given := match[2]; secret.Name(match[1]) && given != "true" && given != "false" && given != "=" {
			return true
		}
	}
	return false
}

const (
	shortestEncoded = 16
	longestUnpacked = 1 << 20
)

// Decoded is the text behind base64, gzipped or not, as start-up scripts are stored. It is "" if there is none.
func Decoded(text string) string {
	if len(text) < shortestEncoded {
		return ""
	}
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return ""
	}
	if packed, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, _ = io.ReadAll(io.LimitReader(packed, longestUnpacked)) // What could be read is still worth searching.
		return string(data)
	}
	if !utf8.Valid(data) {
		return ""
	}
	return string(data)
}
