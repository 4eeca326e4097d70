package op

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// template is the destination of a move, cut into text and placeholders.
type template []part

type part struct {
	text      string // as it was written
	capture   int    // from 1
	zero      bool   // $0, which is no capture
	star      bool   // the next capture, if the source has any
	attribute statefile.Path
}

// The first three alternatives are not placeholders: HCL's escape for ${, and two of a pattern's.
var placeholder = lazy.Regexp(`\$\$\{|\\\\|\\\*|\*+|\$(\d+)|\$\{(\d+)\}|\$\{\.([^}]*)\}`)

// KeyFrom returns a destination that keys each instance by one of its attributes.
func KeyFrom(destination, path string) string { return destination + `["${.` + path + `}"]` }

func parseTemplate(text string) (t template, err error) {
	text = selector.RespellKeys(text)
	done := 0
	for _, at := range placeholder().FindAllStringSubmatchIndex(text, -1) {
		p := part{text: text[at[0]:at[1]]}
		switch {
		case p.text == `\*`:
			p.text = "*"
		case p.text[0] == '*':
			p.star = true
		case at[6] >= 0:
			if p.attribute, err = statefile.ParsePath(text[at[6]:at[7]]); err != nil {
				return nil, err
			}
		case at[2] >= 0 || at[4] >= 0:
			p.capture, _ = strconv.Atoi(strings.Trim(p.text, "${}")) // An overflow is out of range all the same.
			p.zero = p.capture == 0
		}
		t = append(t, part{text: text[done:at[0]]}, p)
		done = at[1]
	}
	return append(t, part{text: text[done:]}), nil
}

func (t template) numbered() bool {
	return slices.ContainsFunc(t, func(p part) bool { return p.capture > 0 })
}

func (t template) readsAttributes() bool {
	return slices.ContainsFunc(t, func(p part) bool { return p.attribute != nil })
}

// address fills the template in for one object.
func (t template) address(d *Draft, o *statefile.Object, captures []string) (statefile.Addr, error) {
	var out strings.Builder
	stars := 0
	for _, p := range t {
		switch {
		case p.attribute != nil:
			key, err := d.keyText(o, p.attribute)
			if err != nil {
				return statefile.Addr{}, err
			}
			out.WriteString(key)
		case p.zero && captures != nil:
			return statefile.Addr{}, fmt.Errorf("the destination has %s, and captures count from $1", p.text)
		case captures == nil || (!p.star && p.capture == 0):
			out.WriteString(p.text)
		case p.capture > len(captures), p.star && stars+len(p.text) > len(captures):
			return statefile.Addr{}, fmt.Errorf("the destination uses more captures than the source's %d", len(captures))
		case p.star:
			out.WriteString(strings.Join(captures[stars:stars+len(p.text)], ""))
			stars += len(p.text)
		default:
			out.WriteString(captures[p.capture-1])
		}
	}
	return parseDestination(out.String())
}

var bareKey = lazy.Regexp(`\[([^\]"]*[^\]"\d][^\]"]*)\]`)

// parseDestination puts back the quotes that a shell took from a key that cannot be a number.
func parseDestination(text string) (statefile.Addr, error) {
	if text == RootModule {
		return statefile.Addr{}, nil
	}
	addr, err := statefile.ParseAddr(text)
	if err != nil && !strings.ContainsAny(text, `"$*\`) {
		if quoted, retryErr := statefile.ParseAddr(bareKey().ReplaceAllString(text, `["$1"]`)); retryErr == nil {
			return quoted, nil
		}
	}
	return addr, err
}

// keyText returns an attribute as it is written between a key's quotes. A deposed object follows the current one.
func (d *Draft) keyText(o *statefile.Object, path statefile.Path) (string, error) {
	if current := d.Editor.Object(statefile.Ref{Addr: o.Addr()}); current != nil {
		o = current
	}
	raw, _ := o.Attribute(path)
	value := jsonspan.Value(raw)
	switch {
	case value.Kind() == jsonspan.Absent:
		return "", fmt.Errorf("%s has no attribute %s to take a key from", o.Addr(), path)
	case value.Kind() == jsonspan.String && value.Scalar() == "":
		return "", fmt.Errorf("%s of %s is empty, and cannot be a key", path, o.Addr())
	case value.Scalar() == "":
		return "", fmt.Errorf("%s of %s is %s, and cannot be a key", path, o.Addr(), value.Kind())
	case d.Secrets.For(o).Sensitive(path, raw):
		return "", hint.With(fmt.Errorf("%s of %s is sensitive, and a key is shown everywhere", path, o.Addr()), "Pass %s to use it anyway.", hint.ShowSensitive)
	}
	quoted := statefile.StringKey(value.Scalar()).String()
	return quoted[len(`["`) : len(quoted)-len(`"]`)], nil
}
