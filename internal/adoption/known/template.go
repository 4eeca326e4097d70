package known

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// Template is a text with {PATH} or {PATH or DEFAULT} in it. A path is one that jsonspan.Value.Query takes.
type Template string

var field = lazy.Regexp(`\{([^{} ]+)(?: or ([^{}]*))?\}`)

// Fill reports false if the document lacks a value that has no default. A value's last slash is dropped, and a list is joined by commas.
func (t Template) Fill(document []byte) (text string, filled bool) {
	filled = true
	text = field().ReplaceAllStringFunc(string(t), func(whole string) string {
		parts := field().FindStringSubmatch(whole)
		value := jsonspan.Value(document).Query(parts[1])
		var items []string
		for _, item := range value.AsList() {
			items = append(items, strings.TrimSuffix(item.Text(), "/"))
		}
		if text := strings.Join(items, ","); text != "" && value.Kind() != jsonspan.Object {
			return text
		}
		filled = filled && strings.Contains(whole, " or ")
		return parts[2]
	})
	return text, filled
}

// Paths lists the values that it takes.
func (t Template) Paths() (paths []string) {
	for _, parts := range field().FindAllStringSubmatch(string(t), -1) {
		paths = append(paths, parts[1])
	}
	return paths
}

// mostSplits bounds the ways in which Split reads one text.
const mostSplits = 64

// Split gives every set of values, by path, that would fill the template in as text.
func (t Template) Split(text string) (all []map[string]string) {
	at := field().FindStringSubmatchIndex(string(t))
	if at == nil {
		if string(t) == text {
			return []map[string]string{{}}
		}
		return nil
	}
	rest, begins := strings.CutPrefix(text, string(t[:at[0]]))
	for end := 1; begins && end <= len(rest) && len(all) < mostSplits; end++ {
		for _, values := range t[at[1]:].Split(rest[end:]) {
			if isDefault := at[4] >= 0 && rest[:end] == string(t[at[4]:at[5]]); !isDefault {
				values[string(t[at[2]:at[3]])] = rest[:end]
			}
			all = append(all, values)
		}
	}
	return all
}

// Conditions has a regular expression for each path. One that begins with ! must not match.
// A list or an object is matched as JSON, and a missing value as "".
type Conditions map[string]string

var compiled sync.Map

// Hold reports whether a document meets them all.
func (c Conditions) Hold(document []byte) bool {
	for path, condition := range c {
		pattern, negated := strings.CutPrefix(condition, "!")
		known, cached := compiled.Load(pattern)
		if !cached {
			known, _ = compiled.LoadOrStore(pattern, regexp.MustCompile(pattern))
		}
		expression, _ := known.(*regexp.Regexp)
		if expression.MatchString(jsonspan.Value(document).Query(path).Text()) == negated {
			return false
		}
	}
	return true
}
