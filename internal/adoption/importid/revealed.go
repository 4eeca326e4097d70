package importid

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

// An importer that refuses an ID often says what it expects: ROLE-NAME/POLICY-ARN, <role name>:<policy name> or {min},{max}.

const (
	bracketed = `<[^<>]+>|\{[^{}]+\}|\[[\w -]+\]`
	plain     = `[A-Za-z][\w-]*(?: (?:ID|ARN|[Nn]ame)\b)?`
	part      = `(?:` + bracketed + `|` + plain + `)`
)

var (
	announcement = lazy.Regexp(`(?i)expect|format|\buse\b|usage|should be|must be|want`)
	spelledOut   = lazy.Regexp(part + `(?:[/:,|#;@]` + part + `)+|(?:` + bracketed + `)(?:[_.](?:` + bracketed + `))+|\b[A-Z-]+(?:_[A-Z-]+)+\b`)
	onePart      = lazy.Regexp(part)
	notLetters   = lazy.Regexp(`[^a-z0-9]+`)
)

// revealed reads the formats in a provider's error whose every part is one of the subject's values.
func (s Subject) revealed(message string) (formats []known.Template) {
	start := announcement().FindStringIndex(message)
	if start == nil {
		return nil
	}
	for _, text := range spelledOut().FindAllString(message[start[0]:], -1) {
		if !strings.ContainsAny(text, "/:,|#;@<{[") {
			text = "<" + strings.ReplaceAll(text, "_", ">_<") + ">"
		}
		var used []string
		format := onePart().ReplaceAllStringFunc(text, func(part string) string {
			used = append(used, s.attributeCalled(part, used))
			return "{" + used[len(used)-1] + "}"
		})
		if !slices.Contains(used, "") {
			formats = append(formats, known.Template(format))
		}
	}
	return formats
}

// attributeCalled returns the attribute with a value that a part of a format most likely means, or "".
func (s Subject) attributeCalled(part string, taken []string) (best string) {
	letters := func(text string) string { return notLetters().ReplaceAllString(strings.ToLower(text), "") }
	wanted := letters(part)
	wantedNoun := withoutKind(wanted, "")
	top := 0
	for _, name := range attr.Keys(s.Schema.Attributes) {
		value := jsonspan.Value(s.Values).Query(name)
		isContainer := value.Kind() == jsonspan.Array || value.Kind() == jsonspan.Object
		isDocument := isContainer || strings.ContainsAny(value.Str(), "\n{")
		if value.Text() == "" || isDocument || slices.Contains(taken, name) {
			continue
		}
		noun := letters(withoutKind(name, "_"))
		fit := 0
		switch {
		case letters(name) == wanted:
			fit = 5
		case name == "name" && wantedNoun != "" && strings.HasSuffix(letters(s.Type), wantedNoun) && !strings.HasSuffix(wanted, "id"):
			fit = 4
		case name == "id" && wantedNoun != "" && strings.HasSuffix(letters(s.Type), wantedNoun) && strings.HasSuffix(wanted, "id"):
			fit = 4
		case noun == wantedNoun:
			fit = 3
		case name == "name" || name == "id" || len(noun) < 3 || len(wantedNoun) < 3:
		case strings.HasSuffix(noun, wantedNoun) || strings.HasSuffix(wantedNoun, noun):
			fit = 2
		}
		if fit > top {
			best = name
			top = fit
		}
	}
	return best
}
